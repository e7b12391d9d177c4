//! An index on loopback, which can be made private or faulty.

use super::Built;
use base64::Engine;
use sha2::Digest;
use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

#[derive(Clone)]
pub enum Fault {
    Status(u16),
    /// The server sends half of the body, and closes the connection.
    Cut,
    /// The server sends half of the body, and then nothing until the client gives up.
    Stall,
    /// The server answers 503, with this Retry-After.
    RetryAfter(&'static str),
    /// The server sends nothing until the client gives up.
    Silence,
    Body(&'static str, Vec<u8>),
    Redirect(String),
    /// The server answers as usual, for a test that wants a later request to fail.
    None,
    /// The server sends the right number of bytes, but zeros.
    Zeros,
    /// The server sends the whole file, whatever range was asked for.
    NoRange,
    /// The server sends the range that starts one byte later.
    Shifted,
}

pub struct File {
    name: String,
    bytes: Vec<u8>,
    yanked: bool,
}

#[derive(Default)]
pub struct State {
    files: Vec<File>,
    /// The faults for each last segment of a path. Each request uses one up.
    faults: HashMap<String, VecDeque<Fault>>,
    /// The repository that has published each file with provenance.
    pub publishers: HashMap<String, &'static str>,
    pub has_ranges: bool,
    /// The bytes of all bodies.
    pub sent: usize,
    pub has_only_html: bool,
    pub login: Option<&'static str>,
    /// The path of each request, and whether it had credentials.
    pub log: Vec<(String, bool)>,
}

pub struct Server {
    pub origin: String,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub fn of<'a>(wheels: impl IntoIterator<Item = &'a Built>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            origin: format!("http://{}", listener.local_addr().unwrap()),
            state: Arc::default(),
        };
        let state = Arc::clone(&server.state);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = Arc::clone(&state);
                std::thread::spawn(move || serve(&stream, &state));
            }
        });
        for wheel in wheels {
            server.add(&wheel.file_name, wheel.bytes(), false);
        }
        server
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn add(&self, name: &str, bytes: Vec<u8>, yanked: bool) {
        let name = name.to_owned();
        self.state().files.push(File {
            name,
            bytes,
            yanked,
        });
    }

    pub fn fail(&self, name: &str, faults: impl IntoIterator<Item = Fault>) {
        self.state()
            .faults
            .insert(name.to_owned(), faults.into_iter().collect());
    }

    pub fn index(&self) -> String {
        format!("{}/simple", self.origin)
    }

    pub fn url(&self, file_name: &str) -> String {
        format!("{}/files/{file_name}", self.origin)
    }

    /// The files that were asked for since the last call, sorted.
    pub fn downloads(&self) -> Vec<String> {
        let log = std::mem::take(&mut self.state().log);
        let mut names = Vec::from_iter(
            log.iter()
                .filter_map(|(path, _)| Some(path.strip_prefix("/files/")?.to_owned())),
        );
        names.sort();
        names
    }
}

fn serve(stream: &TcpStream, shared: &Mutex<State>) -> std::io::Result<()> {
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.by_ref().take_while(|line| !line.is_empty()));
    let path = head
        .first()
        .and_then(|line| line.split(' ').nth(1))
        .unwrap_or_default();
    let login = head
        .iter()
        .find_map(|line| line.strip_prefix("authorization: Basic "));
    let name = path.trim_end_matches('/').rsplit('/').next().unwrap();

    let mut state = shared.lock().unwrap();
    state.log.push((path.to_owned(), login.is_some()));
    let mut fault = state.faults.get_mut(name).and_then(VecDeque::pop_front);
    if let Some(wanted) = state.login
        && login != Some(&base64::engine::general_purpose::STANDARD.encode(wanted))
    {
        fault = Some(Fault::Status(401));
    }
    let content = state.content(path, name);
    let range = head
        .iter()
        .find_map(|line| line.strip_prefix("range: bytes=")?.split_once('-'));
    let range = range.filter(|_| state.has_ranges && !matches!(fault, Some(Fault::NoRange)));
    drop(state);

    let (mut status, mut header, mut body) = match (fault.clone(), content) {
        (Some(Fault::Silence), _) => {
            lines.for_each(drop);
            return Ok(());
        }
        (Some(Fault::Status(status)), _) => (status, "Retry-After: 0".to_owned(), Vec::new()),
        (Some(Fault::RetryAfter(pause)), _) => (503, format!("Retry-After: {pause}"), Vec::new()),
        (Some(Fault::Redirect(url)), _) => (302, format!("Location: {url}"), Vec::new()),
        (Some(Fault::Body(kind, body)), _) | (_, Some((kind, body))) => {
            (200, format!("Content-Type: {kind}"), body)
        }
        (_, None) => (404, "Server: mock".to_owned(), Vec::new()),
    };
    if let Some((first, last)) = range.filter(|_| status == 200) {
        let first =
            first.parse::<usize>().unwrap() + usize::from(matches!(fault, Some(Fault::Shifted)));
        let last = last.parse::<usize>().unwrap().min(body.len() - 1);
        (status, header) = (
            206,
            format!("Content-Range: bytes {first}-{last}/{}", body.len()),
        );
        body = body[first..=last].to_vec();
    }
    if matches!(fault, Some(Fault::Zeros)) {
        body.fill(0);
    }
    let length = body.len();
    shared.lock().unwrap().sent += length;
    let sent = if matches!(fault, Some(Fault::Cut | Fault::Stall)) {
        length / 2
    } else {
        length
    };
    let head = format!(
        "HTTP/1.1 {status} \r\n{header}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
    );
    (&mut &*stream).write_all(&[head.as_bytes(), &body[..sent]].concat())?;
    if matches!(fault, Some(Fault::Stall)) {
        lines.for_each(drop);
    }
    Ok(())
}

impl State {
    fn content(&self, path: &str, name: &str) -> Option<(&'static str, Vec<u8>)> {
        if path.starts_with("/provenance/") {
            let publisher = serde_json::json!({"kind": "GitHub", "repository": self.publishers[name.strip_suffix(".json")?]});
            let bundle = serde_json::json!({"publisher": publisher, "attestations": [{}]});
            let provenance = serde_json::json!({"version": 1, "attestation_bundles": [bundle]});
            return Some(("application/json", provenance.to_string().into_bytes()));
        }
        let provenance = |file: &File| {
            let url = format!("../../provenance/{}.json", file.name);
            self.publishers.contains_key(&file.name).then_some(url)
        };
        if path.starts_with("/files/") {
            let file = self.files.iter().find(|file| file.name == name)?;
            return Some(("application/octet-stream", file.bytes.clone()));
        }
        let mut files = self
            .files
            .iter()
            .filter(|file| file.name.split('-').next() == Some(name))
            .peekable();
        files.peek()?;
        let sha256 = |file: &File| hex::encode(sha2::Sha256::digest(&file.bytes));
        if self.has_only_html {
            let links = files.map(|file| {
                let yanked = if file.yanked {
                    " data-yanked='it&#39;s broken'"
                } else {
                    ""
                };
                let provenance = provenance(file)
                    .map(|url| format!(" data-provenance='{url}'"))
                    .unwrap_or_default();
                format!(
                    "<A HREF='../../files/{0}#sha256={1}'{yanked}{provenance}>\n {0}</A>",
                    file.name,
                    sha256(file)
                )
            });
            let page = format!(
                "<!DOCTYPE html><!-- <a href='demo-9-py3-none-any.whl'> -->{}",
                String::from_iter(links)
            );
            return Some(("text/html; charset=utf-8", page.into_bytes()));
        }
        let files = Vec::from_iter(files.map(|file| serde_json::json!({
            "filename": file.name,
            "url": format!("../../files/{}", file.name),
            "hashes": {"sha256": sha256(file)},
            "yanked": if file.yanked { "it's broken".into() } else { serde_json::Value::Bool(false) },
            "provenance": provenance(file),
            "upload-time": "2024-01-02T03:04:05Z",
        })));
        let page =
            serde_json::json!({"meta": {"api-version": "1.1"}, "name": name, "files": files});
        Some((
            "application/vnd.pypi.simple.v1+json",
            page.to_string().into_bytes(),
        ))
    }
}

/// The files in a cache.
pub fn stored(cache: &tempfile::TempDir) -> Vec<std::path::PathBuf> {
    let entries = walkdir::WalkDir::new(cache).into_iter().flatten();
    entries
        .filter(|it| it.file_type().is_file() && it.file_name() != "lock")
        .map(|it| it.into_path())
        .collect()
}
