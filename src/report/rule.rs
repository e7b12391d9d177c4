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
            help: "give the file the name that its build tool wrote; installers choose wheels by name",
        }
        NameUnnormalized {
            id: "name-unnormalized",
            level: Note,
            meaning: "The name or version in the file name or the dist-info folder is valid, but not in normal form.",
            help: "a current build backend writes the normal form, which PyPI asks of new uploads",
        }
        DistInfoMissing {
            id: "dist-info-missing",
            level: Error,
            meaning: "The top level has no `*.dist-info` folder. Deeper ones are vendored files and do not count.",
            help: "build the wheel with a build backend; a ZIP of the sources is not a wheel",
            repair: Remedy::Refuse,
        }
        DistInfoMultiple {
            id: "dist-info-multiple",
            level: Error,
            meaning: "The top level has several `*.dist-info` folders. The one that fits the file name is used.",
            help: "clean the build folder and rebuild; site-packages is an environment to audit, not a wheel",
            command_help: Some("clean the build folder and rebuild; for site-packages, use `truewheel audit`"),
        }
        NameMismatch {
            id: "name-mismatch",
            level: Error,
            meaning: "The normalized project name is not the same in the file name, the dist-info folder and METADATA.",
            help: "rebuild with the name you want; renaming the file does not rename the project",
        }
        VersionMismatch {
            id: "version-mismatch",
            level: Error,
            meaning: "The PEP 440 version is not the same in the file name, the dist-info folder and METADATA.",
            help: "rebuild with the version you want; renaming the file does not change it",
        }
        RequiredFileMissing {
            id: "required-file-missing",
            level: Error,
            meaning: "The dist-info folder lacks METADATA, WHEEL or RECORD.",
            help: "rebuild the wheel with a build backend",
            command_help: Some("rebuild; if only RECORD is missing, `truewheel repair --accept-all` writes one"),
            repair: Remedy::MendIfRecord,
        }
        InstallerFileShipped {
            id: "installer-file-shipped",
            level: Warning,
            meaning: "The dist-info folder has INSTALLER, REQUESTED or direct_url.json, which only an installer may write.",
            help: "build from the sources, not from an installed copy",
        }
        SignatureDeprecated {
            id: "signature-deprecated",
            level: Warning,
            meaning: "The dist-info folder has RECORD.jws or RECORD.p7s. They need no row in RECORD, and are not verified.",
            help: "leave the signature out (PEP 815); no installer checks it",
        }
    }
    "Archive" {
        ArchiveInvalid {
            id: "archive-invalid",
            level: Error,
            meaning: "The file cannot be read as a ZIP archive: it is cut short, or is something else, such as an sdist, a web page or a Git LFS pointer.",
            help: "download or build the wheel again",
            repair: Remedy::Refuse,
            prevents_extraction: true,
        }
        ArchiveExtraData {
            id: "archive-extra-data",
            level: Error,
            meaning: "The file has bytes that belong to no listed member, such as a prefix, a tail or a hidden entry.",
            help: "do not install it, since installers may see different files; rebuild it",
            repair: Remedy::Refuse,
            prevents_extraction: true,
            zip_readers_disagree: true,
        }
        ArchiveInconsistent {
            id: "archive-inconsistent",
            level: Error,
            meaning: "The archive's records contradict each other about a member's name, method, flags, CRC or sizes, or about the directory; or members overlap.",
            help: "do not install it, since installers may see different files; rebuild it",
            repair: Remedy::Refuse,
            prevents_extraction: true,
            zip_readers_disagree: true,
            is_reported_once: true,
        }
        ArchiveNotUploadable {
            id: "archive-not-uploadable",
            level: Warning,
            meaning: "The archive uses something that PyPI refuses: data descriptors, entry comments, padded extra fields or an extreme compression ratio.",
            help: "write the archive to a seekable file, without comments or padding; `wheel pack` does",
            is_reported_once: true,
        }
        MemberDuplicate {
            id: "member-duplicate",
            level: Error,
            meaning: "Several members have one name. All copies are hashed.",
            help: "rebuild with one member of each name",
            command_help: Some("rebuild; `truewheel repair` drops copies that are identical"),
            repair: Remedy::MendIfCopiesAgree,
            prevents_extraction: true,
            zip_readers_disagree: true,
        }
        MemberCorrupt {
            id: "member-corrupt",
            level: Error,
            meaning: "A member cannot be inflated, or has another length or CRC than its header gives.",
            help: "download or build the wheel again",
            repair: Remedy::Refuse,
            prevents_extraction: true,
        }
        MemberUnsupported {
            id: "member-unsupported",
            level: Error,
            meaning: "A member is encrypted, uses a method other than store and deflate, or is a special file. It is not hashed.",
            help: "rebuild with regular files, deflate and no encryption",
            repair: Remedy::Refuse,
            prevents_extraction: true,
            zip_readers_disagree: true,
        }
        MemberSymlink {
            id: "member-symlink",
            level: Warning,
            meaning: "A member is a symbolic link, which installers write as a file that holds the link's target.",
            help: "ship a copy of the file instead",
        }
        PathUnsafe {
            id: "path-unsafe",
            level: Error,
            meaning: "A member's name is absolute or not UTF-8, or has a drive letter, `..`, a backslash, or a control or bidirectional character.",
            help: "do not install it; rebuild with relative UTF-8 paths that use `/`",
            repair: Remedy::Refuse,
            prevents_extraction: true,
            zip_readers_disagree: true,
        }
        PathUnportable {
            id: "path-unportable",
            level: Warning,
            meaning: "A member's name has a `.` or empty segment, is non-ASCII without the UTF-8 flag, or differs from another only in letter case.",
            help: "rename the file, or rebuild with a current tool",
        }
        PathConflict {
            id: "path-conflict",
            level: Error,
            meaning: "Two members install to one path, or one installs as a file where another needs a folder.",
            help: "remove or rename one of them",
            prevents_extraction: true,
        }
        DataDirInvalid {
            id: "data-dir-invalid",
            level: Error,
            meaning: "A top-level `*.data` belongs to another name or version, or has a member outside purelib, platlib, headers, scripts and data.",
            help: "name the folder like the dist-info folder, and use only the five scheme folders in it",
            prevents_extraction: true,
        }
        LimitExceeded {
            id: "limit-exceeded",
            level: Error,
            meaning: "The input passes a limit, or `check` cannot decode a module, so some of it is not checked and the outcome is `incomplete`.",
            help: "if the input is honest, the limit can be raised",
            command_help: Some("if the input is honest, raise the limit with its `--max-…` option"),
            prevents_extraction: true,
            leaves_unchecked: true,
        }
    }
    "RECORD" {
        RecordSyntax {
            id: "record-syntax",
            level: Error,
            meaning: "RECORD is not UTF-8, or has a BOM, an empty line, a row without three fields or a malformed size. A row that is clear is still checked.",
            help: "rebuild with a tool that writes RECORD as UTF-8 CSV",
            command_help: Some("rebuild, or run `truewheel repair`"),
            repair: Remedy::Mend,
        }
        RecordPathSpelling {
            id: "record-path-spelling",
            level: Warning,
            meaning: "A row names its member with a leading `/`, a `.` or empty segment or backslashes, or all rows misspell the dist-info or `.data` folder. The member is still checked.",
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
            meaning: "A row names a folder, not a file.",
            help: "rebuild with a current tool",
            command_help: Some("run `truewheel repair`, or rebuild with a current tool"),
            repair: Remedy::Mend,
        }
        RecordSelf {
            id: "record-self",
            level: Warning,
            meaning: "RECORD's row for itself is absent, or gives a hash or a size.",
            help: "rebuild with a current tool",
            command_help: Some("run `truewheel repair`, or rebuild with a current tool"),
            repair: Remedy::Mend,
        }
        FileMissing {
            id: "file-missing",
            level: Error,
            meaning: "RECORD lists a file that is not there.",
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
            meaning: "A file's digest is not the one in its row.",
            help: "the file changed after RECORD was written; rebuild",
            command_help: Some("the file changed after RECORD was written; rebuild, or run `truewheel repair`"),
            repair: Remedy::AskForAcceptance,
            value_labels: ValueLabels::of("recorded", "actual"),
        }
        SizeMismatch {
            id: "size-mismatch",
            level: Error,
            meaning: "A file's size is not the one in its row, and no digest shows a change.",
            help: "rebuild, so that RECORD is written last",
            command_help: Some("rebuild, or run `truewheel repair`"),
            repair: Remedy::Mend,
        }
        HashMissing {
            id: "hash-missing",
            level: Error,
            meaning: "A row other than RECORD's own gives no hash.",
            help: "nothing vouches for the file; rebuild",
            command_help: Some("nothing vouches for the file; rebuild, or run `truewheel repair`"),
            repair: Remedy::AskForAcceptance,
        }
        HashInvalid {
            id: "hash-invalid",
            level: Error,
            meaning: "A hash has no algorithm or an unknown one, or its digest has the wrong length or alphabet; or the rows of one file name more than two algorithms beside sha256.",
            help: "nothing vouches for the file; rebuild",
            command_help: Some("nothing vouches for the file; rebuild, or run `truewheel repair`"),
            repair: Remedy::AskForAcceptance,
        }
        HashWeak {
            id: "hash-weak",
            level: Error,
            meaning: "A hash uses md5, sha1, sha224 or sha3_224. It is still checked.",
            help: "rebuild with sha256",
            command_help: Some("run `truewheel repair`, or rebuild with sha256"),
            repair: Remedy::Mend,
        }
        HashEncoding {
            id: "hash-encoding",
            level: Warning,
            meaning: "A hash is not spelled in unpadded urlsafe base64 after a lower-case algorithm. It is still checked.",
            help: "tools that compare the text refuse it; rebuild with a current tool",
            command_help: Some("tools that compare the text refuse it; run `truewheel repair`, or rebuild with a current tool"),
            repair: Remedy::Mend,
        }
        SizeMissing {
            id: "size-missing",
            level: Note,
            meaning: "A row gives no size.",
            help: "a current build backend fills it in",
            command_help: Some("`truewheel repair` fills it in"),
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
            meaning: "WHEEL has a bad or no Root-Is-Purelib, a repeated field other than Tag and Generator, another version than 1.0, another Build than the file name, a dotted Tag, or a line that is no header.",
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
            meaning: "METADATA has a BOM or is not UTF-8, or its headers have a lone CR, a line that is no header, or an RFC 2047 word in the name, the version or a requirement.",
            help: "installers lose or misread fields; look for a line break or a wrong encoding in the project's settings",
        }
        FieldMissing {
            id: "field-missing",
            level: Error,
            meaning: "METADATA lacks Metadata-Version, Name or Version.",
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
            meaning: "Another field breaks its grammar, or occurs twice where once is allowed.",
            help: "correct the field in the project's settings and rebuild",
        }
        FieldVersion {
            id: "field-version",
            level: Note,
            meaning: "A field is unknown or later than the Metadata-Version, or no such Metadata-Version exists.",
            help: "a current build backend declares the right version",
        }
        ExtraUndeclared {
            id: "extra-undeclared",
            level: Warning,
            meaning: "A requirement depends on an extra that has no Provides-Extra.",
            help: "declare the extra, or correct its spelling in the marker",
        }
        LicenseInvalid {
            id: "license-invalid",
            level: Warning,
            meaning: "License-Expression is no valid SPDX expression, or License is given too.",
            help: "give one SPDX expression, such as `MIT OR Apache-2.0`, and no License field",
        }
        LicenseFileMissing {
            id: "license-file-missing",
            level: Warning,
            meaning: "In metadata 2.4 or later, a License-File is not in the `licenses` folder of dist-info.",
            help: "rebuild with a backend that follows PEP 639",
        }
        EntryPointInvalid {
            id: "entry-point-invalid",
            level: Error,
            meaning: "entry_points.txt is malformed or repeats a name, or a script lacks a callable or has a path for a name.",
            help: "write each entry once, as `name = module:function` under a `[group]`",
        }
        StartupHook {
            id: "startup-hook",
            level: Note,
            meaning: "A file runs whenever Python starts: a `.pth` file with an `import` line, a `.start` file, or sitecustomize or usercustomize, also in a folder or archive that a `.pth` file adds.",
            help: "read it: it runs even if nothing imports the package",
        }
        InstallersDiffer {
            id: "installers-differ",
            level: Warning,
            meaning: "pip or uv refuses the wheel, or they install different things, for a cause that no other rule names.",
            help: "use a form that both installers read alike, and rebuild",
        }
    }
    "Across files" {
        ReleaseInconsistent {
            id: "release-inconsistent",
            level: Warning,
            meaning: "Two wheels of one release differ in Requires-Dist, Requires-Python or Provides-Extra.",
            help: "resolvers read one wheel for all platforms; use environment markers instead",
            value_labels: ValueLabels::of("only there", "only here"),
        }
        SidecarMismatch {
            id: "sidecar-mismatch",
            level: Error,
            meaning: "The `.whl.metadata` file beside a wheel (PEP 658) differs from the METADATA in it.",
            help: "resolvers trust the sidecar; extract it from the wheel again",
            value_labels: ValueLabels::of("METADATA", "sidecar"),
        }
        LockMismatch {
            id: "lock-mismatch",
            level: Error,
            meaning: "The lock has the wheel's name and version, but another digest or size, or no digest.",
            help: "this is not a file that was locked; download it again, or lock again with hashes",
            value_labels: ValueLabels::of("locked", "actual"),
        }
        LockUnlisted {
            id: "lock-unlisted",
            level: Error,
            meaning: "The lock does not have this name and version.",
            help: "remove it, or update the lock",
        }
    }
    "Installed environments" {
        FileUnowned {
            id: "file-unowned",
            level: Error,
            meaning: "No distribution lists a file or link that Python can import or a shell can run: a module, a native library, bytecode without a source, a `.pth` file that adds a folder, or a command.",
            help: "read it before you use this environment again, and remove it unless you put it there",
        }
        DataUnowned {
            id: "data-unowned",
            level: Warning,
            meaning: "No distribution lists a file of any other kind, in site-packages or in a virtual environment's scripts folder.",
            help: "find out what wrote it; no uninstall will remove it",
        }
        StartupHookUnowned {
            id: "startup-hook-unowned",
            level: Error,
            meaning: "A file that no distribution lists runs whenever Python starts.",
            help: "read it before you run this Python again, and remove it unless you put it there",
        }
        BytecodeUnchecked {
            id: "bytecode-unchecked",
            level: Warning,
            meaning: "Bytecode that was not verified is marked unchecked-hash, so Python runs it whatever the source says.",
            help: "delete the file; Python compiles the source again",
        }
        FileShared {
            id: "file-shared",
            level: Warning,
            meaning: "Two distributions list one file with different digests, and it is as the other one has it.",
            help: "the later install overwrote this code; if the earlier package needs it, keep the two in separate environments",
        }
        DistributionDuplicate {
            id: "distribution-duplicate",
            level: Warning,
            meaning: "One project has several dist-info folders.",
            help: "uninstall it until none is left, then install it once",
        }
        PathOutsideEnvironment {
            id: "path-outside-environment",
            level: Warning,
            meaning: "A row points outside the prefix. The file is not read.",
            help: "read RECORD before you uninstall, since an uninstaller may delete that file",
        }
        OriginMismatch {
            id: "origin-mismatch",
            level: Error,
            meaning: "Compared with the original wheel, a file is changed, missing or extra, and the installed RECORD hides it.",
            help: "it was installed from another wheel, or RECORD was edited too; rebuild the environment",
            value_labels: ValueLabels::of("wheel", "installed"),
        }
        OriginUnknown {
            id: "origin-unknown",
            level: Warning,
            meaning: "The distribution has no original wheel: the folder or the index lacks it, or it was built from source.",
            help: "add its wheel to the folder of original wheels, or find out what installed it",
        }
        ScriptModified {
            id: "script-modified",
            level: Error,
            meaning: "Whatever RECORD says, a generated command does more than import and call its entry point, a script that an installer wrote names another interpreter than the environment's, or an activation script has a line that venv, virtualenv and uv do not write.",
            help: "read it before you run it; if the environment was moved or copied, make it again",
        }
        BytecodeMismatch {
            id: "bytecode-mismatch",
            level: Error,
            meaning: "Python would load this bytecode, and it is not what the trusted interpreter compiles its source to.",
            help: "if that is the very release of Python that the environment uses, keep the file as evidence and rebuild the environment",
        }
        DistributionIncomplete {
            id: "distribution-incomplete",
            level: Error,
            meaning: "A dist-info folder has no METADATA or an empty RECORD, or has no RECORD although pip or uv installed it.",
            help: "an install was cut short or damaged; remove the folder and install the distribution again",
        }
        ModuleShadowed {
            id: "module-shadowed",
            level: Warning,
            meaning: "One distribution's package hides another's module of the same name.",
            help: "whatever imports the module gets the package; find out why both are installed",
        }
        LockMissing {
            id: "lock-missing",
            level: Note,
            meaning: "The lock has packages that are not installed. One finding lists them.",
            help: "they may be for another platform, an extra or a group; otherwise install from the lock again",
        }
        Unverifiable {
            id: "unverifiable",
            level: Note,
            meaning: "Files have nothing to be compared with: their distribution has no RECORD, is an egg or is editable, they came with the environment, or they are your own code in a `--target` folder.",
            help: "these files count as unverified, not as passed",
        }
    }
    "Before an upload (`check` only)" {
        WheelEmpty {
            id: "wheel-empty",
            level: Warning,
            meaning: "Nothing is installed but dist-info.",
            help: "tell the build backend where the package is; a metapackage allows this rule",
        }
        ImportBroken {
            id: "import-broken",
            level: Error,
            meaning: "A module outside the tests imports a module or name of the wheel's own packages that is not there, or Import-Name names one.",
            help: "if it is in your sources, add it to the build's packages; else correct the import",
        }
        SyntaxInvalid {
            id: "syntax-invalid",
            level: Error,
            meaning: "No Python 3 compiles a module outside the tests: its syntax, its encoding, a late `__future__` import, a `return` outside a function or the like.",
            help: "correct the module; `python -m compileall` shows the same error",
        }
        DependencyUndeclared {
            id: "dependency-undeclared",
            level: Warning,
            meaning: "A module that is sure to run imports something that is neither in the wheel, nor in the standard library of every allowed Python, nor in its requirements and theirs.",
            help: "add the package to the project's dependencies, or import it only where it is needed",
        }
        DataMissing {
            id: "data-missing",
            level: Warning,
            meaning: "On import, a module that is sure to run reads a file by a constant path from `__file__` or its package, and the wheel lacks that file.",
            help: "move the file into the package, and add it to the build's package data",
        }
        VersionStale {
            id: "version-stale",
            level: Warning,
            meaning: "The package's literal `__version__` is another release than that of METADATA.",
            help: "correct one of the two, or have the build take the version from the source",
        }
        EntryPointUnresolved {
            id: "entry-point-unresolved",
            level: Error,
            meaning: "A command or plugin names a module or attribute of the wheel's own packages that is not there, or any absent module when the wheel has no dependencies.",
            help: "correct the entry point, or add the module to the build's packages",
        }
        EntryPointMisfiled {
            id: "entry-point-misfiled",
            level: Warning,
            meaning: "A group is named `scripts`, `console-scripts` or the like, and no command is installed from it.",
            help: "put commands under `[project.scripts]`, or in the group `console_scripts`",
        }
        PythonTooNew {
            id: "python-too-new",
            level: Warning,
            meaning: "A module that is sure to run has syntax, or uses a part of the standard library, that the oldest allowed Python lacks; or Requires-Python allows no Python, or none that the tags name.",
            help: "raise `requires-python`, or change the code so that the older Python runs it",
        }
        BinaryPlatformMismatch {
            id: "binary-platform-mismatch",
            level: Warning,
            meaning: "A wheel for `any` has libraries for just one system; or no binary fits a system and processor that the tags promise; or a library lacks that processor.",
            help: "build for the platform that the tag names, or give the wheel the tag that is true",
        }
        BinaryAbiMismatch {
            id: "binary-abi-mismatch",
            level: Warning,
            meaning: "In a platform wheel, an extension module exists for only one version or build of CPython, and the tags do not say so; or one imports a symbol outside the stable ABI of an `abi3` tag.",
            help: "for `abi3`, compile with `Py_LIMITED_API` set to the tag's Python; or tag the wheel for the one CPython that it was built for",
        }
        BinaryTooNew {
            id: "binary-too-new",
            level: Warning,
            meaning: "A binary needs a newer glibc, libstdc++ or macOS than the oldest that the tags promise.",
            help: "build in an older manylinux image or with a lower MACOSX_DEPLOYMENT_TARGET, or raise the tag",
        }
        LibraryMissing {
            id: "library-missing",
            level: Warning,
            meaning: "A binary links a library that is not where its search path leads in the wheel, that the tag's system does not promise, and that no dependency seems to bring.",
            help: "copy it into the wheel with `auditwheel repair` or `delocate-wheel`; if users install it themselves, allow this rule",
        }
        ProgramNotExecutable {
            id: "program-not-executable",
            level: Warning,
            meaning: "A native program for Linux or macOS, outside `.data/scripts`, has no executable bit.",
            help: "set the bit before the build; copying a file or passing it between CI jobs can lose it",
        }
        TopLevelStray {
            id: "top-level-stray",
            level: Warning,
            meaning: "The top of site-packages gets a folder such as `tests` or `docs`, a project's file such as a README, or a name of the standard library.",
            help: "leave it out of the wheel, or move it into your package",
        }
        FileStray {
            id: "file-stray",
            level: Warning,
            meaning: "The wheel has `__pycache__`, bytecode beside its source, `.env`, `.pypirc`, `.git`, `.DS_Store`, an editor's swap file, or a private key outside the tests. The secrets among these count in an sdist too.",
            help: "exclude it from the build; if it has secrets and was published, replace them",
        }
        UploadRefused {
            id: "upload-refused",
            level: Warning,
            meaning: "PyPI would refuse the file, for a cause that no other error or warning names.",
            help: "correct it and rebuild; for a private index, allow this rule",
        }
        SdistInvalid {
            id: "sdist-invalid",
            level: Error,
            meaning: "The sdist cannot be read to its end, has an unsafe path or no PKG-INFO, or its name, folder and PKG-INFO disagree.",
            help: "build the sdist again; if a path is at fault, such as a link in a virtual environment, exclude it",
        }
        SdistMismatch {
            id: "sdist-mismatch",
            level: Warning,
            meaning: "From metadata 2.2 on: Requires-Dist, Requires-Python or Provides-Extra means something else in the wheel than in the sdist, which does not mark it Dynamic.",
            help: "build both from the same sources, or declare the field dynamic",
            value_labels: ValueLabels::of("sdist", "wheel"),
        }
        SourceOmitted {
            id: "source-omitted",
            level: Warning,
            meaning: "The sdist or the source folder has a module, `py.typed`, stub, template, static asset or translation inside one of the wheel's packages, and the wheel lacks it.",
            help: "add it to the build's packages or package data",
        }
        SourceDiffers {
            id: "source-differs",
            level: Warning,
            meaning: "A module in the wheel is absent from the sdist or the source folder, or has other text there.",
            help: "remove `build` and `dist`, and build again",
        }
        NotExamined {
            id: "not-examined",
            level: Note,
            meaning: "A binary, or a module of a wheel for Python 2, cannot be parsed; or it is not known which modules the requirements provide.",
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
