//! The alert for a package's first native code, or its first native program.
//!
//! Further native files are no news: mypyc makes one for each new module, and a package that has one
//! can already hide anything in it.

use crate::diff::alert::{Alert, AlertKind};
use crate::diff::files::{FileDelta, Magic, WheelPair};
use crate::error::Result;
use crate::examine::{ExaminedFile, ExaminedWheel};
use crate::format::layout::{has_native_suffix, is_library};
use crate::text::counted;
use crate::wording::Wording;

/// Machine code with one of these suffixes is linked or loaded, and is not started.
const OBJECT_SUFFIXES: [&str; 6] = [".cubin", ".hsaco", ".node", ".o", ".obj", ".wasm"];
const SOURCE_SUFFIXES: [&str; 2] = [".py", ".pyi"];

/// A program is native code too, and so is the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Native {
    Code,
    Program,
}

pub(super) fn alert(files: &[FileDelta], wheels: &WheelPair<'_>) -> Result<Option<Alert>> {
    let mut new = Vec::new();
    for file in files {
        if let Some(state) = file.new_file()
            && let Some(member) = state.member
            && let Some(kind) = kind_of(wheels.new.file(member), state.magic, &wheels.new)
        {
            new.push((kind, file));
        }
    }
    let Some(greatest) = new.iter().map(|(kind, _)| *kind).max() else {
        return Ok(None);
    };
    let words = match greatest_in_old_wheel(greatest, wheels)? {
        None => "is the package's first native code",
        Some(before) if before < greatest => {
            new.retain(|(kind, _)| *kind == Native::Program);
            "is the package's first native program"
        }
        Some(_) => return Ok(None),
    };
    let mut words = Wording::new(words).words(", which cannot be reviewed as text");
    if new.len() > 1 {
        words = words.words(&format!(" (and {})", counted(new.len() - 1, "more file")));
    }
    Ok(Some(Alert::about(
        AlertKind::NativeCodeAdded,
        new[0].1.location(),
        &words,
    )))
}

/// Reads the start of the old files only if their names do not show one that is as much as `wanted`.
fn greatest_in_old_wheel(wanted: Native, wheels: &WheelPair<'_>) -> Result<Option<Native>> {
    let old = &*wheels.old;
    let by_name = old
        .files()
        .filter_map(|file| kind_of(file, Magic::Other, old))
        .max();
    if by_name >= Some(wanted) {
        return Ok(by_name);
    }
    let is_source = |file: &ExaminedFile<'_>| {
        SOURCE_SUFFIXES
            .iter()
            .any(|it| file.member.name.ends_with(it))
    };
    let files = Vec::from_iter(
        old.files()
            .filter(|file| file.sha256.is_some() && !is_source(file)),
    );
    let kinds = wheels.map(&files, |buffers, file| {
        Ok(kind_of(
            *file,
            Magic::of(&old.head(*file, Magic::PROBED_BYTES, buffers)?),
            old,
        ))
    })?;
    Ok(kinds.into_iter().flatten().chain(by_name).max())
}

fn kind_of(file: ExaminedFile<'_>, magic: Magic, wheel: &ExaminedWheel<'_>) -> Option<Native> {
    let path = &*file.member.name;
    let is_left_out = file.sha256.is_none() && wheel.contents.wheel.is_excerpt();
    let is_native = magic == Magic::MachineCode
        || has_native_suffix(path)
        || (is_left_out && (is_library(path) || file.member.may_be_a_program()));
    if !is_native {
        None
    } else if is_library(path) || OBJECT_SUFFIXES.iter().any(|it| path.ends_with(it)) {
        Some(Native::Code)
    } else {
        Some(Native::Program)
    }
}
