//! The functions that give a capability, that run data, or that decode it, by their full names.

use super::observed::Capability;

/// The top-level modules of all functions that give a capability, but for the built-in ones.
const KNOWN_MODULES: [&str; 25] = [
    "_pickle",
    "aiohttp",
    "asyncio",
    "cPickle",
    "cloudpickle",
    "ctypes",
    "dill",
    "ftplib",
    "http",
    "httplib",
    "httpx",
    "marshal",
    "nt",
    "os",
    "pickle",
    "posix",
    "pty",
    "requests",
    "smtplib",
    "socket",
    "subprocess",
    "urllib",
    "urllib2",
    "urllib3",
    "xmlrpc",
];

pub(in crate::python) fn is_known_module(name: &[u8]) -> bool {
    KNOWN_MODULES.iter().any(|known| known.as_bytes() == name)
}

/// With one of these names, code can call such a function without an import of its module.
pub(in crate::python) fn reaches_known_calls(name: &[u8]) -> bool {
    matches!(
        name,
        b"exec" | b"eval" | b"getattr" | b"__import__" | b"import_module"
    )
}

/// `None` for any other function.
pub(super) fn capability_of(function: &str) -> Option<Capability> {
    let (top, _) = function.split_once('.')?;
    if top != "builtins" && !is_known_module(top.as_bytes()) {
        return None;
    }
    let (module, name) = function.rsplit_once('.')?;
    if starts_a_process(module, name) {
        Some(Capability::Processes)
    } else if opens_a_socket(module, name) {
        Some(Capability::Network)
    } else if runs_data(function) || unpickles(module, name) {
        Some(Capability::DynamicCode)
    } else if loads_a_library(module, name) {
        Some(Capability::NativeLibraries)
    } else {
        None
    }
}

fn starts_a_process(module: &str, name: &str) -> bool {
    match module {
        "subprocess" => matches!(
            name,
            "run"
                | "call"
                | "check_call"
                | "check_output"
                | "Popen"
                | "getoutput"
                | "getstatusoutput"
        ),
        "os" | "posix" | "nt" => {
            let families = ["execl", "execv", "fork", "popen", "posix_spawn", "spawn"];
            matches!(name, "system" | "startfile")
                || families.iter().any(|start| name.starts_with(start))
        }
        "pty" => matches!(name, "spawn" | "fork"),
        "asyncio" | "asyncio.subprocess" => name.starts_with("create_subprocess_"),
        _ => false,
    }
}

fn opens_a_socket(module: &str, name: &str) -> bool {
    match module {
        "socket" => matches!(name, "socket" | "create_connection" | "create_server"),
        "asyncio" => matches!(name, "open_connection" | "start_server"),
        "urllib.request" | "urllib2" => matches!(name, "urlopen" | "urlretrieve" | "build_opener"),
        "http.client" | "httplib" => matches!(name, "HTTPConnection" | "HTTPSConnection"),
        "ftplib" => name.starts_with("FTP"),
        "smtplib" => matches!(name, "SMTP" | "SMTP_SSL"),
        "xmlrpc.client" => name == "ServerProxy",
        "requests" | "httpx" | "urllib3" | "aiohttp" => {
            let requests = ["get", "post", "put", "patch", "delete", "head", "request"];
            let clients = [
                "Session",
                "Client",
                "AsyncClient",
                "PoolManager",
                "ClientSession",
            ];
            requests.contains(&name) || clients.contains(&name)
        }
        _ => false,
    }
}

pub(super) fn runs_data(function: &str) -> bool {
    matches!(
        function,
        "builtins.exec" | "builtins.eval" | "marshal.load" | "marshal.loads"
    )
}

fn unpickles(module: &str, name: &str) -> bool {
    matches!(
        module,
        "pickle" | "_pickle" | "cPickle" | "cloudpickle" | "dill"
    ) && matches!(name, "load" | "loads" | "Unpickler")
}

fn loads_a_library(module: &str, name: &str) -> bool {
    let Some(inside) = module.strip_prefix("ctypes") else {
        return false;
    };
    // Any attribute of these loads the library of that name.
    let loaders = [".cdll", ".windll", ".oledll", ".pydll"];
    (inside.is_empty() && matches!(name, "CDLL" | "WinDLL" | "OleDLL" | "PyDLL"))
        || loaders.iter().any(|loader| inside.starts_with(loader))
}

pub(super) fn decodes(function: &str) -> bool {
    let Some((module, name)) = function.rsplit_once('.') else {
        return false;
    };
    match module {
        "base64" => name.contains("decode"),
        "binascii" => name == "unhexlify" || name.starts_with("a2b_"),
        "codecs" => name == "decode",
        "builtins.bytes" | "builtins.bytearray" => name == "fromhex",
        _ => false,
    }
}

/// Whatever it is a function or method of.
pub(super) fn is_decoding_name(name: &str) -> bool {
    matches!(name, "decompress" | "decrypt")
}
