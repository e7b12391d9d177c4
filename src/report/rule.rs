//! The one table of rules, from which `explain` and docs/rules.md are made.

use crate::error::{ParseError, find_by_id};
use std::fmt;
use std::str::FromStr;

/// How much a finding matters. The most serious level sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// The content cannot be trusted, or an installer refuses or misreads the wheel. It fails the check.
    Error,
    /// It installs, but breaks a specification or PyPI's upload checks. It fails a strict check.
    Warning,
    /// Worth knowing. It never fails the check.
    Note,
}

impl Level {
    /// `error`, `warning` or `note`.
    pub const fn id(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

macro_rules! rules {
    ($($topic:literal { $($variant:ident $id:literal $level:ident $meaning:literal $help:literal)* })*) => {
        /// A kind of fault. Ids are stable, and [`str::parse`] reads them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $($(#[doc = concat!("`", $id, "`: ", $meaning)] $variant,)*)*
        }

        impl Rule {
            /// Every rule, in the order of reports.
            pub const ALL: &'static [Self] = &[$($(Self::$variant,)*)*];

            /// The id, such as `hash-mismatch`.
            pub const fn id(self) -> &'static str {
                match self { $($(Self::$variant => $id,)*)* }
            }

            /// The level of its findings, unless it is allowed or denied.
            pub const fn level(self) -> Level {
                match self { $($(Self::$variant => Level::$level,)*)* }
            }

            /// The heading under which it is documented.
            pub const fn topic(self) -> &'static str {
                match self { $($(Self::$variant => $topic,)*)* }
            }

            /// When it is reported.
            pub const fn meaning(self) -> &'static str {
                match self { $($(Self::$variant => $meaning,)*)* }
            }

            /// What to do about it, as a rule. [`Finding::help`](crate::Finding::help) can be more exact.
            pub const fn help(self) -> &'static str {
                match self { $($(Self::$variant => $help,)*)* }
            }
        }
    };
}

rules! {
    "File name and dist-info" {
        FilenameInvalid "filename-invalid" Error
        "The file name does not have the form `name-version[-build]-python-abi-platform.whl`, or one of those parts is malformed."
        "give the file the name that its build tool wrote; installers choose wheels by name"
        NameUnnormalized "name-unnormalized" Note
        "The name or version in the file name or the dist-info folder is valid, but not in normal form."
        "a current build backend writes the normal form, which PyPI asks of new uploads"
        DistInfoMissing "dist-info-missing" Error
        "The top level has no `*.dist-info` folder. Deeper ones are vendored files and do not count."
        "build the wheel with a build backend; a ZIP of the sources is not a wheel"
        DistInfoMultiple "dist-info-multiple" Error
        "The top level has several `*.dist-info` folders. The one that fits the file name is used."
        "clean the build folder and rebuild; for site-packages, use `truewheel audit`"
        NameMismatch "name-mismatch" Error
        "The normalized project name is not the same in the file name, the dist-info folder and METADATA."
        "rebuild with the name you want; renaming the file does not rename the project"
        VersionMismatch "version-mismatch" Error
        "The PEP 440 version is not the same in the file name, the dist-info folder and METADATA."
        "rebuild with the version you want; renaming the file does not change it"
        RequiredFileMissing "required-file-missing" Error
        "The dist-info folder lacks METADATA, WHEEL or RECORD."
        "rebuild; if only RECORD is missing, `truewheel repair --accept-all` writes one"
        InstallerFileShipped "installer-file-shipped" Warning
        "The dist-info folder has INSTALLER, REQUESTED or direct_url.json, which only an installer may write."
        "build from the sources, not from an installed copy"
        SignatureDeprecated "signature-deprecated" Warning
        "The dist-info folder has RECORD.jws or RECORD.p7s. They need no row in RECORD, and are not verified."
        "leave the signature out (PEP 815); no installer checks it"
    }
    "Archive" {
        ArchiveInvalid "archive-invalid" Error
        "The file cannot be read as a ZIP archive: it is cut short, or is something else, such as an sdist, a web page or a Git LFS pointer."
        "download or build the wheel again"
        ArchiveExtraData "archive-extra-data" Error
        "The file has bytes that belong to no listed member, such as a prefix, a tail or a hidden entry."
        "do not install it, since installers may see different files; rebuild it"
        ArchiveInconsistent "archive-inconsistent" Error
        "The archive's records contradict each other about a member's name, method, flags, CRC or sizes, or about the directory; or members overlap."
        "do not install it, since installers may see different files; rebuild it"
        ArchiveNotUploadable "archive-not-uploadable" Warning
        "The archive uses something that PyPI refuses: data descriptors, entry comments, padded extra fields or an extreme compression ratio."
        "write the archive to a seekable file, without comments or padding; `wheel pack` does"
        MemberDuplicate "member-duplicate" Error
        "Several members have one name. All copies are hashed."
        "rebuild; `truewheel repair` drops copies that are identical"
        MemberCorrupt "member-corrupt" Error
        "A member cannot be inflated, or has another length or CRC than its header gives."
        "download or build the wheel again"
        MemberUnsupported "member-unsupported" Error
        "A member is encrypted, uses a method other than store and deflate, or is a special file. It is not hashed."
        "rebuild with regular files, deflate and no encryption"
        MemberSymlink "member-symlink" Warning
        "A member is a symbolic link, which installers write as a file that holds the link's target."
        "ship a copy of the file instead"
        PathUnsafe "path-unsafe" Error
        "A member's name is absolute or not UTF-8, or has a drive letter, `..`, a backslash, or a control or bidirectional character."
        "do not install it; rebuild with relative UTF-8 paths that use `/`"
        PathUnportable "path-unportable" Warning
        "A member's name has a `.` or empty segment, is non-ASCII without the UTF-8 flag, or differs from another only in letter case."
        "rename the file, or rebuild with a current tool"
        PathConflict "path-conflict" Error
        "Two members install to one path, or one installs as a file where another needs a folder."
        "remove or rename one of them"
        DataDirInvalid "data-dir-invalid" Error
        "A top-level `*.data` belongs to another name or version, or has a member outside purelib, platlib, headers, scripts and data."
        "name the folder like the dist-info folder, and use only the five scheme folders in it"
        LimitExceeded "limit-exceeded" Error
        "The input passes a limit, so some of it is not checked and the outcome is `incomplete`."
        "if the input is honest, raise the limit with its `--max-…` option"
    }
    "RECORD" {
        RecordSyntax "record-syntax" Error
        "RECORD is not UTF-8, or has a BOM, an empty line, a row without three fields or a malformed size. A row that is clear is still checked."
        "rebuild, or run `truewheel repair`"
        RecordPathSpelling "record-path-spelling" Warning
        "A row names its member with a leading `/` or `./`, or with backslashes. The member is still checked."
        "run `truewheel repair`, or rebuild with a current tool"
        RecordDuplicate "record-duplicate" Warning
        "RECORD lists a path more than once. All its rows are checked."
        "run `truewheel repair`, or fix the step that appends to RECORD"
        RecordDirectory "record-directory" Warning
        "A row names a folder, not a file."
        "run `truewheel repair`, or rebuild with a current tool"
        RecordSelf "record-self" Warning
        "RECORD's row for itself is absent, or gives a hash or a size."
        "run `truewheel repair`, or rebuild with a current tool"
        FileMissing "file-missing" Error
        "RECORD lists a file that is not there."
        "the file was removed after RECORD was written; rebuild, or run `truewheel repair`"
        FileUnlisted "file-unlisted" Error
        "The wheel has a file that RECORD does not list."
        "the file was added after RECORD was written; rebuild, or run `truewheel repair`"
        HashMismatch "hash-mismatch" Error
        "A file's digest is not the one in its row."
        "the file changed after RECORD was written; rebuild, or run `truewheel repair`"
        SizeMismatch "size-mismatch" Error
        "A file's size is not the one in its row, and no digest shows a change."
        "rebuild, or run `truewheel repair`"
        HashMissing "hash-missing" Error
        "A row other than RECORD's own gives no hash."
        "nothing vouches for the file; rebuild, or run `truewheel repair`"
        HashInvalid "hash-invalid" Error
        "A hash has no algorithm or an unknown one, or its digest has the wrong length or alphabet."
        "nothing vouches for the file; rebuild, or run `truewheel repair`"
        HashWeak "hash-weak" Error
        "A hash uses md5, sha1, sha224 or sha3_224. It is still checked."
        "run `truewheel repair`, or rebuild with sha256"
        HashEncoding "hash-encoding" Warning
        "A hash is not spelled in unpadded urlsafe base64 after a lower-case algorithm. It is still checked."
        "tools that compare the text refuse it; run `truewheel repair`, or rebuild with a current tool"
        SizeMissing "size-missing" Note
        "A row gives no size."
        "`truewheel repair` fills it in"
    }
    "WHEEL, METADATA and entry points" {
        WheelInvalid "wheel-invalid" Error
        "WHEEL has a BOM or is not UTF-8, or its Wheel-Version is missing, malformed or 2.0 or later."
        "rebuild with a current build backend"
        WheelNonconforming "wheel-nonconforming" Warning
        "WHEEL has a bad or no Root-Is-Purelib, a repeated field other than Tag and Generator, another version than 1.0, another Build than the file name, a dotted Tag, or a line that is no header."
        "rebuild with a current build backend"
        TagMismatch "tag-mismatch" Warning
        "WHEEL's Tag lines and the file name give different tags."
        "retag with `wheel tags`, not by renaming the file"
        MetadataSyntax "metadata-syntax" Error
        "METADATA has a BOM or is not UTF-8, or its headers have a lone CR, a line that is no header, or an RFC 2047 word in the name, the version or a requirement."
        "installers lose or misread fields; look for a line break or a wrong encoding in the project's settings"
        FieldMissing "field-missing" Error
        "METADATA lacks Metadata-Version, Name or Version."
        "rebuild with a current build backend"
        FieldInvalid "field-invalid" Error
        "Metadata-Version, Name, Version or Requires-Python is malformed or repeated, or Metadata-Version is 3.0 or later."
        "correct the field in the project's settings and rebuild"
        RequirementInvalid "requirement-invalid" Error
        "A Requires-Dist is not a requirement that Python's `packaging` accepts."
        "pip 24.1 and later refuse the wheel; correct the dependency and rebuild"
        FieldNonconforming "field-nonconforming" Warning
        "Another field breaks its grammar, or occurs twice where once is allowed."
        "correct the field in the project's settings and rebuild"
        FieldVersion "field-version" Note
        "A field is unknown or later than the Metadata-Version, or no such Metadata-Version exists."
        "a current build backend declares the right version"
        ExtraUndeclared "extra-undeclared" Warning
        "A requirement depends on an extra that has no Provides-Extra."
        "declare the extra, or correct its spelling in the marker"
        LicenseInvalid "license-invalid" Warning
        "License-Expression is no valid SPDX expression, or License is given too."
        "give one SPDX expression, such as `MIT OR Apache-2.0`, and no License field"
        LicenseFileMissing "license-file-missing" Warning
        "In metadata 2.4 or later, a License-File is not in the `licenses` folder of dist-info."
        "rebuild with a backend that follows PEP 639"
        EntryPointInvalid "entry-point-invalid" Error
        "entry_points.txt is malformed or repeats a name, or a script lacks a callable or has a path for a name."
        "write each entry once, as `name = module:function` under a `[group]`"
        StartupHook "startup-hook" Note
        "A file runs whenever Python starts: a `.pth` file with an `import` line, sitecustomize or usercustomize."
        "read it: it runs even if nothing imports the package"
    }
    "Across files" {
        ReleaseInconsistent "release-inconsistent" Warning
        "Two wheels of one release differ in Requires-Dist, Requires-Python or Provides-Extra."
        "resolvers read one wheel for all platforms; use environment markers instead"
        SidecarMismatch "sidecar-mismatch" Error
        "The `.whl.metadata` file beside a wheel (PEP 658) differs from the METADATA in it."
        "resolvers trust the sidecar; extract it from the wheel again"
        LockMismatch "lock-mismatch" Error
        "The lock has the wheel's name and version, but another digest or none."
        "this is not a file that was locked; download it again, or lock again with hashes"
        LockUnlisted "lock-unlisted" Error
        "The lock does not have this name and version."
        "remove it, or update the lock"
    }
    "Installed environments" {
        FileUnowned "file-unowned" Warning
        "site-packages has a file or link that no distribution lists, and that is not bytecode of a known source."
        "find out what wrote it; no uninstall will remove it"
        StartupHookUnowned "startup-hook-unowned" Error
        "A file that no distribution lists runs whenever Python starts."
        "read it before you run this Python again, and remove it unless you put it there"
        BytecodeUnchecked "bytecode-unchecked" Warning
        "Bytecode that no digest covers is marked unchecked-hash, so Python runs it whatever the source says."
        "delete the file; Python compiles the source again"
        FileShared "file-shared" Warning
        "Two distributions list one file with different digests, and it is as the other one has it."
        "the later install overwrote the file; keep only one of the two"
        DistributionDuplicate "distribution-duplicate" Warning
        "One project has several dist-info folders."
        "uninstall it until none is left, then install it once"
        PathOutsideEnvironment "path-outside-environment" Warning
        "A row points outside the prefix. The file is not read."
        "read RECORD before you uninstall, since an uninstaller may delete that file"
        OriginMismatch "origin-mismatch" Error
        "Compared with the original wheel, a file is changed, missing or extra, and the installed RECORD hides it."
        "it was installed from another wheel, or RECORD was edited too; rebuild the environment"
        OriginUnknown "origin-unknown" Warning
        "The folder of original wheels has none for this distribution."
        "add its wheel to the folder, or find out what installed it"
        Unverifiable "unverifiable" Note
        "Files have nothing to be compared with: their distribution has no RECORD, is an egg or is editable, or they came with the environment."
        "these files count as unverified, not as passed"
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
