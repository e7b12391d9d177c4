//! The platform tags that PyPI accepts.

const WHOLE_TAGS: [&str; 7] = [
    "any",
    "win32",
    "win_amd64",
    "win_arm64",
    "win_ia64",
    "linux_armv6l",
    "linux_armv7l",
];
const INTEL: [&str; 2] = ["x86_64", "i686"];
const LINUX: [&str; 6] = ["x86_64", "i686", "aarch64", "armv7l", "ppc64le", "s390x"];
const MAC: [&str; 11] = [
    "arm64",
    "fat",
    "fat3",
    "fat64",
    "i386",
    "intel",
    "ppc",
    "ppc64",
    "universal",
    "universal2",
    "x86_64",
];
const IOS: [&str; 4] = [
    "arm64_iphoneos",
    "arm64_iphonesimulator",
    "x86_64_iphoneos",
    "x86_64_iphonesimulator",
];
const ANDROID: [&str; 4] = ["arm64_v8a", "armeabi_v7a", "x86", "x86_64"];
/// These major versions do not exist, because macOS went from 15 to 26.
const SKIPPED_MACOS: std::ops::Range<u32> = 16..26;

pub(super) fn is_accepted(tag: &str) -> bool {
    WHOLE_TAGS.contains(&tag) || is_of_a_family(tag) == Some(true)
}

fn is_of_a_family(tag: &str) -> Option<bool> {
    let (family, rest) = tag.split_once('_')?;
    match family {
        "manylinux1" | "manylinux2010" => return Some(INTEL.contains(&rest)),
        "manylinux2014" => return Some(LINUX.contains(&rest) || rest == "ppc64"),
        _ => {}
    }
    let (major, rest) = split_number(rest)?;
    if family == "android" {
        return Some(ANDROID.contains(&rest));
    }
    let (minor, processor) = split_number(rest)?;
    let is_for_linux = LINUX.contains(&processor) || processor == "riscv64";
    Some(match family {
        "manylinux" => is_for_linux || processor == "ppc64",
        "musllinux" => is_for_linux,
        "macosx" => {
            let is_whole_release = major > 10 && minor == 0 && !SKIPPED_MACOS.contains(&major);
            (major == 10 || is_whole_release) && MAC.contains(&processor)
        }
        "ios" => IOS.contains(&processor),
        "pyemscripten" => processor == "wasm32",
        _ => false,
    })
}

fn split_number(text: &str) -> Option<(u32, &str)> {
    let (number, rest) = text.split_once('_')?;
    Some((number.parse().ok()?, rest))
}
