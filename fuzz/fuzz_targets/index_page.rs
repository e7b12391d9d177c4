//! Any page of an index gives a wheel of the wanted release, or an error that is safe to print.
#![no_main]

use libfuzzer_sys::fuzz_target;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{LazyLock, Mutex};
use tempfile::TempDir;
use truewheel::{Cache, Fetcher, Network, Provider, WheelRequest};

static PAGE: Mutex<Vec<u8>> = Mutex::new(Vec::new());
static CACHE: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// The server on loopback is the proxy for every URL, so no link of a page leads anywhere else.
static FETCHER: LazyLock<Fetcher> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let _ = answer(&stream);
        }
    });
    let network = Network::new()
        .proxy_for_http(&server)
        .proxy_for_https(&server)
        .retries(0);
    let fetcher = Fetcher::new(Cache::new(CACHE.path())).network(network);
    fetcher.index(&format!("{server}/t0ken/simple")).unwrap()
});

fn answer(mut stream: &TcpStream) -> std::io::Result<()> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let request = head.first().map_or("", String::as_str);
    if !request.starts_with("GET") {
        return stream.write_all(b"HTTP/1.1 403 \r\nContent-Length: 0\r\n\r\n");
    }
    // Every file has the same bytes, so that the cache does not grow.
    let page = if request.contains("/t0ken/simple/demo/ ") {
        PAGE.lock().unwrap().clone()
    } else {
        b"wheel".to_vec()
    };
    let kind = match page.first() {
        Some(b'{') => "application/vnd.pypi.simple.v1+json",
        _ => "text/html",
    };
    let length = page.len();
    let head = format!(
        "HTTP/1.1 200 \r\nContent-Type: {kind}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
    );
    stream.write_all(&[head.as_bytes(), &page].concat())
}

fuzz_target!(|data: &[u8]| {
    *PAGE.lock().unwrap() = data.to_vec();
    for text in ["demo==1.0", "demo@latest"] {
        let request: WheelRequest = text.parse().unwrap();
        match FETCHER.fetch_one(&request) {
            Ok(fetched) => assert!(request.admits(fetched.file_name())),
            Err(error) => {
                let message = error.to_string();
                let page_has_token = data
                    .windows(3)
                    .any(|bytes| bytes.eq_ignore_ascii_case(b"t0k"));
                assert!(!message.contains(['\x1b', '\n']));
                assert!(page_has_token || !message.contains("t0ken"), "{message}");
            }
        }
    }
});
