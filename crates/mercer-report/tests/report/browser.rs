//! Opens a page in real Chromium. Other crates' tests can include this file with `#[path]`: it needs
//! only `tempfile`.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// What Chromium made of a page.
#[derive(Debug)]
pub struct Visit {
    /// The document once loaded. In it, `<` in text reads `&lt;`.
    pub dom: String,
    /// All that the console showed, which includes whatever the page's policy blocked.
    pub console: Vec<String>,
    /// The address of each request that the page made.
    pub requests: Vec<String>,
}

impl Visit {
    /// Says what is wrong, a line for each fault.
    pub fn faults(&self) -> Vec<String> {
        let console = self.console.iter().map(|line| format!("console: {line}"));
        let requests = self.requests.iter().map(|url| format!("request: {url}"));
        let script = self.dom.contains("<script").then(|| "script: there is one".to_owned());
        console.chain(requests).chain(script).collect()
    }
}

/// Serves `html` on a loopback port and opens it. Without Chromium, says that the test is skipped and
/// gives `None`, or fails if `CI` is set.
pub fn visit(html: &str) -> Option<Visit> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let net_log = folder.path().join("net.json");

    let mut chromium = Command::new("chromium");
    chromium
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args([
            "--disable-background-networking",
            "--disable-component-update",
            "--no-proxy-server",
        ])
        // Whatever a page or the browser itself asks for, nothing leaves this machine.
        .arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        .args(["--enable-logging=stderr", "--timeout=60000", "--dump-dom"])
        .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
        .arg(format!("--log-net-log={}", net_log.display()))
        .arg(format!("http://{address}/"));
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&folder.path().metadata().unwrap()) == 0 {
        // As root, it does not start otherwise.
        chromium.arg("--no-sandbox");
    }

    let (html, done) = (Arc::<str>::from(html), AtomicBool::new(false));
    let output = std::thread::scope(|scope| {
        scope.spawn(|| {
            for stream in listener.incoming().flatten().take_while(|_| !done.load(Ordering::SeqCst))
            {
                // A thread each, as a browser may open a connection and never use it.
                let html = Arc::clone(&html);
                std::thread::spawn(move || answer(&stream, &html));
            }
        });
        let output = chromium.output();
        done.store(true, Ordering::SeqCst);
        TcpStream::connect(address).unwrap();
        output
    });
    if output.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        assert!(
            std::env::var_os("CI").is_none(),
            "no test may skip in CI, but chromium is not on PATH"
        );
        let name = std::thread::current().name().unwrap_or("a test").to_owned();
        let line = format!("SKIPPED {name}: chromium is not on PATH\n");
        // The harness would hide `eprintln!` in a test that passes.
        std::io::stderr().write_all(line.as_bytes()).unwrap();
        return None;
    }

    let output = output.unwrap();
    let (dom, log) =
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && dom.contains("</html>"), "chromium failed: {log}");
    let console = log.lines().filter(|line| line.contains(":CONSOLE")).map(str::to_owned).collect();
    // The log has an event a line. The browser's own requests have no initiator.
    let initiator = format!(r#""initiator":"http://{address}""#);
    let events = std::fs::read_to_string(net_log).unwrap();
    let url = |event: &str| Some(event.split(r#""url":""#).nth(1)?.split('"').next()?.to_owned());
    let requests =
        events.lines().filter(|event| event.contains(&initiator)).filter_map(url).collect();
    Some(Visit { dom, console, requests })
}

/// The page at `/`, and nothing anywhere else.
fn answer(mut stream: &TcpStream, html: &str) -> std::io::Result<()> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let body =
        if request.first().is_some_and(|line| line.starts_with("GET / ")) { html } else { "" };
    let head = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close";
    write!(stream, "{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len())
}
