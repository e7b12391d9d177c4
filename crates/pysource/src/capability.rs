//! What calling a function of the standard library, or of a well-known HTTP client, does.

const REQUESTS: [&str; 7] = ["get", "post", "put", "patch", "delete", "head", "request"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Capability {
    Processes,
    Network,
    DynamicCode,
    NativeLibraries,
}

/// What a call does at once, if it starts a process or connects. Making a socket or a client gives a
/// module a capability, but is no action. A method goes by its class, as in `socket.socket.connect`.
pub(crate) fn action_of(function: &str) -> Option<Capability> {
    let (owner, name) = without_six(function).rsplit_once('.')?;
    let starts_one_for_python = match owner {
        "multiprocessing" => name == "Pool",
        "multiprocessing.Process" => name == "start",
        "webbrowser" => name.starts_with("open"),
        _ => false,
    };
    if starts_one_for_python || starts_a_process(owner, name) {
        Some(Capability::Processes)
    } else {
        connects(owner, name).then_some(Capability::Network)
    }
}

/// six, and the copies of it in other packages, offer the standard library under `six.moves`.
fn without_six(function: &str) -> &str {
    function
        .split_once("six.moves.")
        .map_or(function, |(_, name)| name)
}

fn connects(owner: &str, name: &str) -> bool {
    match owner {
        "socket" => name == "create_connection",
        "socket.socket" => matches!(name, "connect" | "connect_ex" | "sendto" | "listen"),
        "ssl.SSLContext.wrap_socket"
        | "ssl.create_default_context.wrap_socket"
        | "ssl.wrap_socket" => name == "connect",
        // Every other attribute is a method of the server.
        "xmlrpc.client.ServerProxy" => !name.starts_with('_'),
        "asyncio" => name == "open_connection",
        "urllib.request" | "urllib2" => matches!(name, "urlopen" | "urlretrieve"),
        "urllib.request.build_opener" => name == "open",
        "http.client.HTTPConnection" | "http.client.HTTPSConnection" => {
            matches!(name, "connect" | "request")
        }
        "ftplib.FTP" | "smtplib.SMTP" | "smtplib.SMTP_SSL" => {
            matches!(name, "connect" | "login" | "sendmail" | "send_message")
        }
        "requests"
        | "requests.Session"
        | "requests.api"
        | "requests.session"
        | "requests.sessions.Session"
        | "httpx"
        | "httpx.Client"
        | "httpx.AsyncClient"
        | "urllib3"
        | "urllib3.PoolManager"
        | "aiohttp"
        | "aiohttp.ClientSession" => {
            REQUESTS.contains(&name) || matches!(name, "send" | "stream" | "urlopen")
        }
        _ => false,
    }
}

pub(crate) fn capability_of(function: &str) -> Option<Capability> {
    let (module, name) = without_six(function).rsplit_once('.')?;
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
            let clients = [
                "Session",
                "Client",
                "AsyncClient",
                "PoolManager",
                "ClientSession",
            ];
            REQUESTS.contains(&name) || clients.contains(&name)
        }
        _ => false,
    }
}

pub(crate) fn runs_data(function: &str) -> bool {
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
