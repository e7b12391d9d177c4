//! The one table of rules: what each means, and all that depends on it. `explain` and docs/rules.md
//! are made from it.

use super::definition::{Definition, Remedy, ValueLabels};
use super::level::Level;
use crate::error::{ParseError, find_by_id};
use crate::serde_text::serde_as_text;
use std::fmt;
use std::str::FromStr;

/// Makes the enum and a [`Definition`] for each variant. Fields that a rule leaves out have their
/// defaults.
macro_rules! rules {
    ($($topic:literal {$(
        $variant:ident {
            id: $id:literal,
            level: $level:ident,
            meaning: $meaning:literal,
            $($field:ident: $value:expr,)*
        }
    )*})*) => {
        /// A kind of fault. Ids are stable, and [`str::parse`] reads them.
        ///
        /// ```
        /// use truewheel::report::Level;
        /// use truewheel::Rule;
        ///
        /// let rule: Rule = "hash-mismatch".parse()?;
        /// assert_eq!(rule, Rule::HashMismatch);
        /// assert_eq!(rule.level(), Level::Error);
        /// # Ok::<(), truewheel::format::ParseError>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $($(#[doc = concat!("`", $id, "`: ", $meaning)] $variant,)*)*
        }

        impl Rule {
            /// Every rule, in the order of reports.
            pub const ALL: &'static [Self] = &[$($(Self::$variant,)*)*];

            pub(crate) const fn definition(self) -> &'static Definition {
                match self {$($(
                    Self::$variant => &const {
                        Definition {
                            $($field: $value,)*
                            ..Definition::new($id, Level::$level, $topic, $meaning)
                        }
                    },
                )*)*}
            }
        }
    };
}

rules! {
    "File name and dist-info" {
        FilenameInvalid {
            id: "filename-invalid",
            level: Error,
            meaning: "The file name does not have the form `name-version[-build]-python-abi-platform.whl`, or one of those parts is malformed.",
            help: "restore the file name that the build tool gave it; installers choose wheels by file name",
        }
        NameUnnormalized {
            id: "name-unnormalized",
            level: Note,
            meaning: "The name or version in the file name or the dist-info directory is valid, but not normalized.",
            help: "rebuild with a current build backend; PyPI requires normalized names for new uploads",
        }
        DistInfoMissing {
            id: "dist-info-missing",
            level: Error,
            meaning: "The wheel has no top-level `*.dist-info` directory. Nested ones belong to vendored packages and do not count.",
            help: "build the wheel with a build backend; a ZIP of the sources is not a wheel",
            repair: Remedy::Refuse,
        }
        DistInfoMultiple {
            id: "dist-info-multiple",
            level: Error,
            meaning: "The wheel has several top-level `*.dist-info` directories. The one that matches the file name is checked.",
            help: "clean the build directory and rebuild; if this is a site-packages directory, audit it as an environment instead",
            command_help: Some("clean the build directory and rebuild; for site-packages, use `truewheel audit`"),
        }
        NameMismatch {
            id: "name-mismatch",
            level: Error,
            meaning: "The normalized project name is not the same in the file name, the dist-info directory and METADATA.",
            help: "rebuild with the name you want; renaming the file does not rename the project",
        }
        VersionMismatch {
            id: "version-mismatch",
            level: Error,
            meaning: "The PEP 440 version is not the same in the file name, the dist-info directory and METADATA.",
            help: "rebuild with the version you want; renaming the file does not change it",
        }
        RequiredFileMissing {
            id: "required-file-missing",
            level: Error,
            meaning: "METADATA, WHEEL or RECORD is missing from the dist-info directory.",
            help: "rebuild the wheel with a build backend",
            command_help: Some("rebuild; if only RECORD is missing, `truewheel repair --accept-all` writes one"),
            repair: Remedy::MendIfRecord,
        }
        InstallerFileShipped {
            id: "installer-file-shipped",
            level: Warning,
            meaning: "The dist-info directory has INSTALLER, REQUESTED or direct_url.json, which only an installer may write.",
            help: "build from the sources, not from an installed copy",
        }
        SignatureDeprecated {
            id: "signature-deprecated",
            level: Warning,
            meaning: "The dist-info directory has RECORD.jws or RECORD.p7s. They need no row in RECORD, and are not verified.",
            help: "leave the signature out (PEP 815); no installer checks it",
        }
    }
    "Archive" {
        ArchiveInvalid {
            id: "archive-invalid",
            level: Error,
            meaning: "The file cannot be read as a ZIP archive: it is truncated, or is something else, such as an sdist, a web page or a Git LFS pointer.",
            help: "download or build the wheel again",
            repair: Remedy::Refuse,
            prevents_extraction: true,
        }
        ArchiveExtraData {
            id: "archive-extra-data",
            level: Error,
            meaning: "The ZIP file contains bytes that belong to none of its listed members, such as leading data, trailing data or a hidden entry.",
            help: "do not install it, since different installers may extract different files; rebuild it",
            repair: Remedy::Refuse,
            prevents_extraction: true,
            zip_readers_disagree: true,
        }
        ArchiveInconsistent {
            id: "archive-inconsistent",
            level: Error,
            meaning: "The ZIP headers contradict each other about a member's name, compression method, flags, CRC or sizes, or about the central directory; or members overlap.",
            help: "do not install it, since different installers may extract different files; rebuild it",
            repair: Remedy::Refuse,
            prevents_extraction: true,
            zip_readers_disagree: true,
            is_reported_once: true,
        }
        ArchiveNotUploadable {
            id: "archive-not-uploadable",
            level: Warning,
            meaning: "The archive uses something that PyPI refuses: data descriptors, entry comments, padded extra fields or an extreme compression ratio.",
            help: "write the archive to a seekable file, without comments or padding, for example with `wheel pack`",
            is_reported_once: true,
        }
        MemberDuplicate {
            id: "member-duplicate",
            level: Error,
            meaning: "The archive contains the same path more than once. All copies are hashed.",
            help: "rebuild so that each path is in the archive only once",
            command_help: Some("rebuild; `truewheel repair` drops copies that are identical"),
            repair: Remedy::MendIfCopiesAgree,
            prevents_extraction: true,
            zip_readers_disagree: true,
        }
        MemberCorrupt {
            id: "member-corrupt",
            level: Error,
            meaning: "A file in the archive cannot be decompressed, or its size or CRC does not match its ZIP header.",
            help: "download or build the wheel again",
            repair: Remedy::Refuse,
            prevents_extraction: true,
        }
        MemberUnsupported {
            id: "member-unsupported",
            level: Error,
            meaning: "A file in the archive is encrypted, uses a compression method other than store or deflate, or is a special file such as a device. It is not hashed.",
            help: "rebuild with regular files, deflate and no encryption",
            repair: Remedy::Refuse,
            prevents_extraction: true,
            zip_readers_disagree: true,
        }
        MemberSymlink {
            id: "member-symlink",
            level: Warning,
            meaning: "A file in the archive is a symbolic link. Installers write it as a regular file that contains the target's path.",
            help: "ship a copy of the file instead",
        }
        PathUnsafe {
            id: "path-unsafe",
            level: Error,
            meaning: "A path in the archive is absolute or not UTF-8, or contains a drive letter, `..`, a backslash, or a control or bidirectional character.",
            help: "do not install it; rebuild with relative UTF-8 paths that use `/`",
            repair: Remedy::Refuse,
            prevents_extraction: true,
            zip_readers_disagree: true,
        }
        PathUnportable {
            id: "path-unportable",
            level: Warning,
            meaning: "A path in the archive has a `.` or empty segment, is non-ASCII without the ZIP UTF-8 flag, or differs from another path only in letter case.",
            help: "rename the file, or rebuild with a current tool",
        }
        PathConflict {
            id: "path-conflict",
            level: Error,
            meaning: "Two files in the archive install to the same path, or one installs as a file where another needs a directory.",
            help: "remove or rename one of them",
            prevents_extraction: true,
        }
        DataDirInvalid {
            id: "data-dir-invalid",
            level: Error,
            meaning: "A top-level `*.data` directory is named for another project or version, or contains a file outside purelib, platlib, headers, scripts and data.",
            help: "give it the name and version of the dist-info directory, and put files only under purelib, platlib, headers, scripts or data",
            prevents_extraction: true,
        }
        LimitExceeded {
            id: "limit-exceeded",
            level: Error,
            meaning: "The input exceeds a resource limit, or `check` cannot decode a module. Part of the input is not checked, so the outcome is `incomplete`.",
            help: "if you trust the input, raise the limit",
            command_help: Some("if you trust the input, raise the limit with its `--max-…` option"),
            prevents_extraction: true,
            leaves_unchecked: true,
        }
    }
    "RECORD" {
        RecordSyntax {
            id: "record-syntax",
            level: Error,
            meaning: "RECORD is not UTF-8, or has a BOM, an empty line, a row without three fields or a malformed size. Rows that are unambiguous are still checked.",
            help: "rebuild with a tool that writes RECORD as UTF-8 CSV",
            command_help: Some("rebuild, or run `truewheel repair`"),
            repair: Remedy::Mend,
        }
        RecordPathSpelling {
            id: "record-path-spelling",
            level: Warning,
            meaning: "A path in RECORD has a leading `/`, a `.` or empty segment, or backslashes; or all rows misspell the dist-info or `.data` directory. The file is still checked.",
            help: "rebuild with a current tool",
            command_help: Some("run `truewheel repair`, or rebuild with a current tool"),
            repair: Remedy::Mend,
        }
        RecordDuplicate {
            id: "record-duplicate",
            level: Warning,
            meaning: "RECORD lists a path more than once. All its rows are checked.",
            help: "fix the step that appends to RECORD, and rebuild",
            command_help: Some("run `truewheel repair`, or fix the step that appends to RECORD"),
            repair: Remedy::Mend,
        }
        RecordDirectory {
            id: "record-directory",
            level: Warning,
            meaning: "RECORD lists a directory. It should list only files.",
            help: "rebuild with a current tool",
            command_help: Some("run `truewheel repair`, or rebuild with a current tool"),
            repair: Remedy::Mend,
        }
        RecordSelf {
            id: "record-self",
            level: Warning,
            meaning: "RECORD does not list itself, or lists itself with a hash or a size.",
            help: "rebuild with a current tool",
            command_help: Some("run `truewheel repair`, or rebuild with a current tool"),
            repair: Remedy::Mend,
        }
        FileMissing {
            id: "file-missing",
            level: Error,
            meaning: "RECORD lists a file that does not exist.",
            help: "the file was removed after RECORD was written; rebuild",
            command_help: Some("the file was removed after RECORD was written; rebuild, or run `truewheel repair`"),
            repair: Remedy::AskToDropRow,
        }
        FileUnlisted {
            id: "file-unlisted",
            level: Error,
            meaning: "The wheel has a file that RECORD does not list.",
            help: "the file was added after RECORD was written; rebuild",
            command_help: Some("the file was added after RECORD was written; rebuild, or run `truewheel repair`"),
            repair: Remedy::AskForAcceptance,
        }
        HashMismatch {
            id: "hash-mismatch",
            level: Error,
            meaning: "A file's hash does not match the hash in RECORD.",
            help: "the file changed after RECORD was written; rebuild",
            command_help: Some("the file changed after RECORD was written; rebuild, or run `truewheel repair`"),
            repair: Remedy::AskForAcceptance,
            value_labels: ValueLabels::of("recorded", "actual"),
        }
        SizeMismatch {
            id: "size-mismatch",
            level: Error,
            meaning: "A file's size does not match the size in RECORD, and its hash matches or cannot be checked.",
            help: "rebuild, so that RECORD is written last",
            command_help: Some("rebuild, or run `truewheel repair`"),
            repair: Remedy::Mend,
        }
        HashMissing {
            id: "hash-missing",
            level: Error,
            meaning: "RECORD lists a file, other than RECORD itself, without a hash.",
            help: "the file cannot be verified without a hash; rebuild",
            command_help: Some("the file cannot be verified without a hash; rebuild, or run `truewheel repair`"),
            repair: Remedy::AskForAcceptance,
        }
        HashInvalid {
            id: "hash-invalid",
            level: Error,
            meaning: "A hash in RECORD has a missing or unknown algorithm, the wrong length or invalid characters; or the rows for one file use more than two algorithms besides sha256.",
            help: "the file cannot be verified without a valid hash; rebuild",
            command_help: Some("the file cannot be verified without a valid hash; rebuild, or run `truewheel repair`"),
            repair: Remedy::AskForAcceptance,
        }
        HashWeak {
            id: "hash-weak",
            level: Error,
            meaning: "A hash in RECORD uses md5, sha1, sha224 or sha3_224, which are weaker than the required sha256. It is still checked.",
            help: "rebuild with sha256",
            command_help: Some("run `truewheel repair`, or rebuild with sha256"),
            repair: Remedy::Mend,
        }
        HashEncoding {
            id: "hash-encoding",
            level: Warning,
            meaning: "A hash in RECORD is not written as a lower-case algorithm name and unpadded URL-safe base64. It is still checked.",
            help: "tools that compare hashes as text reject it; rebuild with a current tool",
            command_help: Some("tools that compare hashes as text reject it; run `truewheel repair`, or rebuild with a current tool"),
            repair: Remedy::Mend,
        }
        SizeMissing {
            id: "size-missing",
            level: Note,
            meaning: "RECORD lists a file without a size.",
            help: "rebuild with a current build backend, which writes the size",
            command_help: Some("run `truewheel repair` to add the size"),
            repair: Remedy::Mend,
        }
    }
    "WHEEL, METADATA and entry points" {
        WheelInvalid {
            id: "wheel-invalid",
            level: Error,
            meaning: "WHEEL has a BOM or is not UTF-8, or its Wheel-Version is missing, malformed or 2.0 or later.",
            help: "rebuild with a current build backend",
        }
        WheelNonconforming {
            id: "wheel-nonconforming",
            level: Warning,
            meaning: "WHEEL has a missing or invalid Root-Is-Purelib, a repeated field other than Tag and Generator, a Wheel-Version other than 1.0, a Build that differs from the file name, several tags in one Tag line, or a line that is not a header.",
            help: "rebuild with a current build backend",
            value_labels: ValueLabels::of("file name", "WHEEL"),
        }
        TagMismatch {
            id: "tag-mismatch",
            level: Warning,
            meaning: "WHEEL's Tag lines and the file name give different tags.",
            help: "retag with `wheel tags`, not by renaming the file",
            value_labels: ValueLabels::of("file name", "WHEEL"),
        }
        MetadataSyntax {
            id: "metadata-syntax",
            level: Error,
            meaning: "METADATA has a BOM or is not UTF-8, or its headers contain a lone carriage return, a line that is not a header, or an RFC 2047 encoded word (`=?utf-8?…?=`) in the name, the version or a requirement.",
            help: "installers lose or misread fields; look for a line break or a wrong encoding in the project's settings",
        }
        FieldMissing {
            id: "field-missing",
            level: Error,
            meaning: "Metadata-Version, Name or Version is missing from METADATA.",
            help: "rebuild with a current build backend",
        }
        FieldInvalid {
            id: "field-invalid",
            level: Error,
            meaning: "Metadata-Version, Name, Version or Requires-Python is malformed or repeated, or Metadata-Version is 3.0 or later.",
            help: "correct the field in the project's settings and rebuild",
        }
        RequirementInvalid {
            id: "requirement-invalid",
            level: Error,
            meaning: "A Requires-Dist is not a requirement that Python's `packaging` accepts.",
            help: "pip 24.1 and later refuse the wheel; correct the dependency and rebuild",
        }
        FieldNonconforming {
            id: "field-nonconforming",
            level: Warning,
            meaning: "A METADATA field that no other rule covers has an invalid value, or is repeated although it may appear only once.",
            help: "correct the field in the project's settings and rebuild",
        }
        FieldVersion {
            id: "field-version",
            level: Note,
            meaning: "A METADATA field is unknown or newer than the declared Metadata-Version, or that Metadata-Version does not exist.",
            help: "rebuild with a current build backend, which declares the right Metadata-Version",
        }
        ExtraUndeclared {
            id: "extra-undeclared",
            level: Warning,
            meaning: "A requirement's marker refers to an extra that no Provides-Extra field declares.",
            help: "declare the extra, or correct its spelling in the marker",
        }
        LicenseInvalid {
            id: "license-invalid",
            level: Warning,
            meaning: "License-Expression is not a valid SPDX expression, or METADATA has both License-Expression and License.",
            help: "give one SPDX expression, such as `MIT OR Apache-2.0`, and no License field",
        }
        LicenseFileMissing {
            id: "license-file-missing",
            level: Warning,
            meaning: "In metadata 2.4 or later, a License-File is not in the `licenses` directory of dist-info.",
            help: "rebuild with a backend that follows PEP 639",
        }
        EntryPointInvalid {
            id: "entry-point-invalid",
            level: Error,
            meaning: "entry_points.txt is malformed or repeats a name, or a script entry names no callable or has a path as its name.",
            help: "write each entry once, as `name = module:function` under a `[group]`",
        }
        StartupHook {
            id: "startup-hook",
            level: Note,
            meaning: "A file runs whenever Python starts: a `.pth` file with an `import` line, a `.start` file, or sitecustomize or usercustomize, also in a directory or archive that a `.pth` file adds.",
            help: "read the file: it runs even if nothing imports the package",
        }
        InstallersDiffer {
            id: "installers-differ",
            level: Warning,
            meaning: "pip or uv refuses the wheel, or they install it differently, for a reason that no other rule covers.",
            help: "change it to a form that pip and uv treat the same way, and rebuild",
        }
    }
    "Across files" {
        ReleaseInconsistent {
            id: "release-inconsistent",
            level: Warning,
            meaning: "Two wheels of one release differ in Requires-Dist, Requires-Python or Provides-Extra.",
            help: "resolvers use one wheel's metadata for all platforms; give all wheels the same metadata, with environment markers for the differences",
            value_labels: ValueLabels::of("only there", "only here"),
        }
        SidecarMismatch {
            id: "sidecar-mismatch",
            level: Error,
            meaning: "The `.whl.metadata` file beside a wheel (PEP 658) differs from the METADATA in it.",
            help: "resolvers read the `.metadata` file instead of the wheel; extract it from the wheel again",
            value_labels: ValueLabels::of("METADATA", "sidecar"),
        }
        LockMismatch {
            id: "lock-mismatch",
            level: Error,
            meaning: "The lock file has the wheel's name and version, but with a different hash or size, or without a hash.",
            help: "this is not the file that was locked; download it again, or regenerate the lock file with hashes",
            value_labels: ValueLabels::of("locked", "actual"),
        }
        LockUnlisted {
            id: "lock-unlisted",
            level: Error,
            meaning: "The lock file does not list this package at this version.",
            help: "remove the package, or update the lock file",
        }
    }
    "Installed environments" {
        FileUnowned {
            id: "file-unowned",
            level: Error,
            meaning: "A file or link that Python can import or a shell can run belongs to no installed distribution: a module, a native library, bytecode without a source, a `.pth` file that adds a directory, or a command.",
            help: "read it before you use this environment again, and remove it unless you put it there",
        }
        DataUnowned {
            id: "data-unowned",
            level: Warning,
            meaning: "A file that is not code belongs to no installed distribution, and is in site-packages or in a virtual environment's scripts directory.",
            help: "find out what created it; uninstalling packages will not remove it",
        }
        StartupHookUnowned {
            id: "startup-hook-unowned",
            level: Error,
            meaning: "A file that belongs to no installed distribution runs whenever Python starts.",
            help: "read it before you run this Python again, and remove it unless you put it there",
        }
        BytecodeUnchecked {
            id: "bytecode-unchecked",
            level: Warning,
            meaning: "A `.pyc` file that was not verified is marked unchecked-hash (PEP 552), so Python runs it even if it does not match its source.",
            help: "delete the file; Python compiles the source again",
        }
        FileShared {
            id: "file-shared",
            level: Warning,
            meaning: "Two distributions list the same file with different hashes, and the installed file matches the other distribution's hash.",
            help: "the later install overwrote this code; if the earlier package needs it, keep the two in separate environments",
        }
        DistributionDuplicate {
            id: "distribution-duplicate",
            level: Warning,
            meaning: "One project has several dist-info directories.",
            help: "uninstall the package repeatedly until no copy is left, then install it once",
        }
        PathOutsideEnvironment {
            id: "path-outside-environment",
            level: Warning,
            meaning: "RECORD lists a path outside the environment's prefix. That file is not read.",
            help: "read RECORD before you uninstall, since an uninstaller may delete that file",
        }
        OriginMismatch {
            id: "origin-mismatch",
            level: Error,
            meaning: "A file is changed, missing or extra compared with the original wheel, although the installed RECORD shows no problem.",
            help: "the package was installed from a different wheel, or RECORD was edited too; recreate the environment",
            value_labels: ValueLabels::of("wheel", "installed"),
        }
        OriginUnknown {
            id: "origin-unknown",
            level: Warning,
            meaning: "No original wheel was found for an installed distribution: it is not in the wheel directory or on the index, or it was built from source.",
            help: "add its wheel to the directory of original wheels, or find out what installed it",
        }
        ScriptModified {
            id: "script-modified",
            level: Error,
            meaning: "A script is not what its tool generates, even if it matches RECORD: a command does more than import and call its entry point, an installed script's shebang is not the environment's interpreter, or an activation script has a line that venv, virtualenv and uv do not write.",
            help: "read the script before you run it; if the environment was moved or copied, recreate it",
        }
        BytecodeMismatch {
            id: "bytecode-mismatch",
            level: Error,
            meaning: "A `.pyc` file that Python would load differs from the result of compiling its source with the trusted interpreter.",
            help: "if the check used exactly the environment's Python version, keep the file as evidence and recreate the environment",
        }
        DistributionIncomplete {
            id: "distribution-incomplete",
            level: Error,
            meaning: "A dist-info directory has no METADATA or an empty RECORD, or has no RECORD although pip or uv installed it.",
            help: "the install was interrupted or damaged; remove the directory and install the distribution again",
        }
        ModuleShadowed {
            id: "module-shadowed",
            level: Warning,
            meaning: "One distribution's package shadows another distribution's module of the same name.",
            help: "importing that name loads the package instead of the module; find out why both are installed",
        }
        LockMissing {
            id: "lock-missing",
            level: Note,
            meaning: "The lock file has packages that are not installed. They are listed in a single finding.",
            help: "they may be for another platform, an extra or a dependency group; otherwise install from the lock file again",
        }
        Unverifiable {
            id: "unverifiable",
            level: Note,
            meaning: "There are no hashes to verify some files against: their distribution has no RECORD, is an egg or is an editable install, they were created with the environment, or they are your own code in a `--target` directory.",
            help: "these files count as unverified, not as passed",
        }
    }
    "Before an upload (`check` only)" {
        WheelEmpty {
            id: "wheel-empty",
            level: Warning,
            meaning: "The wheel installs nothing except its dist-info directory.",
            help: "tell the build backend where the package is; for a metapackage, allow this rule",
        }
        ImportBroken {
            id: "import-broken",
            level: Error,
            meaning: "A non-test module imports a module or name from the wheel's own packages that does not exist, or Import-Name lists a module that does not exist.",
            help: "if the module is in your sources, include it in the build; otherwise fix the import",
        }
        SyntaxInvalid {
            id: "syntax-invalid",
            level: Error,
            meaning: "A non-test module does not compile on any Python 3 version, for example because of a syntax error, a wrong encoding, a late `__future__` import or a `return` outside a function.",
            help: "fix the module; `python -m compileall` shows the same error",
        }
        DependencyUndeclared {
            id: "dependency-undeclared",
            level: Warning,
            meaning: "A module that is certain to run imports something that is not in the wheel, not in the standard library of every supported Python, and not provided by a direct or transitive dependency.",
            help: "add the package to the project's dependencies, or import it only where it is needed",
        }
        DataMissing {
            id: "data-missing",
            level: Warning,
            meaning: "A module that is certain to run reads a data file at import time, by a constant path relative to `__file__` or its package, and that file is not in the wheel.",
            help: "move the file into the package, and add it to the build's package data",
        }
        VersionStale {
            id: "version-stale",
            level: Warning,
            meaning: "The package's `__version__` string is a different release from the Version in METADATA.",
            help: "correct one of the two, or have the build take the version from the source",
        }
        EntryPointUnresolved {
            id: "entry-point-unresolved",
            level: Error,
            meaning: "A command or plugin entry point refers to a module or attribute that is missing from the wheel's own packages, or to any missing module if the wheel has no dependencies.",
            help: "correct the entry point, or add the module to the build's packages",
        }
        EntryPointMisfiled {
            id: "entry-point-misfiled",
            level: Warning,
            meaning: "An entry point group has a name such as `scripts` or `console-scripts`, which installers ignore, so its commands are not installed.",
            help: "put commands under `[project.scripts]`, or in the group `console_scripts`",
        }
        PythonTooNew {
            id: "python-too-new",
            level: Warning,
            meaning: "A module that is certain to run uses syntax or a standard library feature that the oldest supported Python does not have; or Requires-Python matches no Python version, or none of those in the wheel's tags.",
            help: "raise `requires-python`, or change the code so that the older Python runs it",
        }
        BinaryPlatformMismatch {
            id: "binary-platform-mismatch",
            level: Warning,
            meaning: "The binaries do not match the platform tags: a wheel tagged `any` has libraries for only one operating system, no binary is built for a tagged system and architecture, or a library is not built for that architecture.",
            help: "build for the platform in the tag, or retag the wheel for the platform that it was built for",
        }
        BinaryAbiMismatch {
            id: "binary-abi-mismatch",
            level: Warning,
            meaning: "A platform wheel has an extension module for only one CPython version or build, but its tags allow others; or a wheel tagged `abi3` uses a symbol outside the stable ABI.",
            help: "for `abi3`, compile with `Py_LIMITED_API` set to the tag's Python; or tag the wheel for the one CPython that it was built for",
        }
        BinaryTooNew {
            id: "binary-too-new",
            level: Warning,
            meaning: "A binary needs a newer glibc, libstdc++ or macOS than the oldest version that the wheel's tags allow.",
            help: "build in an older manylinux image or with a lower MACOSX_DEPLOYMENT_TARGET, or raise the tag",
        }
        LibraryMissing {
            id: "library-missing",
            level: Warning,
            meaning: "A binary links to a shared library that is not on its search path in the wheel, is not guaranteed by the platform tag, and does not appear to come from a dependency.",
            help: "copy it into the wheel with `auditwheel repair` or `delocate-wheel`; if users install it themselves, allow this rule",
        }
        ProgramNotExecutable {
            id: "program-not-executable",
            level: Warning,
            meaning: "A native program for Linux or macOS, outside `.data/scripts`, has no executable bit.",
            help: "run `chmod +x` on it before the build; copying a file or passing it between CI jobs can lose the executable bit",
        }
        TopLevelStray {
            id: "top-level-stray",
            level: Warning,
            meaning: "The wheel installs something directly into site-packages that does not belong there: a directory such as `tests` or `docs`, a project file such as a README, or a module named like one in the standard library.",
            help: "leave it out of the wheel, or move it into your package",
        }
        FileStray {
            id: "file-stray",
            level: Warning,
            meaning: "The wheel has `__pycache__`, bytecode beside its source, `.env`, `.pypirc`, `.git`, `.DS_Store`, an editor's swap file, or a private key outside the tests. Files that may contain secrets are also reported in an sdist.",
            help: "exclude it from the build; if it contains secrets and was published, rotate them",
        }
        UploadRefused {
            id: "upload-refused",
            level: Warning,
            meaning: "PyPI would reject the upload, for a reason that no other error or warning covers.",
            help: "correct it and rebuild; for a private index, allow this rule",
        }
        SdistInvalid {
            id: "sdist-invalid",
            level: Error,
            meaning: "The sdist is truncated or corrupt, has an unsafe path or no PKG-INFO, or its file name, top-level directory and PKG-INFO disagree.",
            help: "build the sdist again; if a path causes the error, such as a link in a virtual environment, exclude it",
        }
        SdistMismatch {
            id: "sdist-mismatch",
            level: Warning,
            meaning: "Requires-Dist, Requires-Python or Provides-Extra differs between the wheel and the sdist, and the sdist does not mark the field Dynamic. Applies to metadata 2.2 and later.",
            help: "build both from the same sources, or declare the field dynamic",
            value_labels: ValueLabels::of("sdist", "wheel"),
        }
        SourceOmitted {
            id: "source-omitted",
            level: Warning,
            meaning: "A module, `py.typed`, stub, template, static asset or translation is in one of the wheel's packages in the sdist or source directory, but is missing from the wheel.",
            help: "add it to the build's packages or package data",
        }
        SourceDiffers {
            id: "source-differs",
            level: Warning,
            meaning: "A module in the wheel is missing from the sdist or the source directory, or has different content there.",
            help: "remove `build` and `dist`, and build again",
        }
        NotExamined {
            id: "not-examined",
            level: Note,
            meaning: "A check was skipped: a binary, or a module in a Python 2 wheel, cannot be parsed; or it is not known which modules the dependencies provide.",
            help: "test this part by installing and importing the wheel",
        }
    }
}

impl Rule {
    /// The id, such as `hash-mismatch`.
    pub const fn id(self) -> &'static str {
        self.definition().id
    }

    /// The level of its findings, unless it is allowed or denied.
    pub const fn level(self) -> Level {
        self.definition().level
    }

    /// The heading under which it is documented.
    pub const fn topic(self) -> &'static str {
        self.definition().topic
    }

    /// When it is reported.
    pub const fn meaning(self) -> &'static str {
        self.definition().meaning
    }

    /// General advice on fixing the fault. [`Finding::help`](crate::Finding::help) can be more specific.
    pub const fn help(self) -> &'static str {
        self.definition().help
    }
}

impl FromStr for Rule {
    type Err = ParseError;

    /// Reads an id in any letter case. The error suggests the nearest one.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        find_by_id("rule", text, Self::ALL, Self::id)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

serde_as_text!(Rule);
