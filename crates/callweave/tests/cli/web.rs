//! A web server on the loopback interface, to stand for a model hub or an embedding service.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

#[derive(Clone)]
pub struct Request {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: String,
}

impl Request {
    /// The server's own address, as it was asked.
    pub fn origin(&self) -> String {
        let host = self.head.lines().find_map(|it| it.strip_prefix("host: "));
        format!("http://{}", host.unwrap())
    }
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn new(answer: impl Fn(&Request) -> (u16, String) + Send + 'static) -> Self {
        Self::with_headers("", answer)
    }

    /// Every response has these lines, each of which ends in CRLF.
    pub fn with_headers(
        headers: &'static str,
        answer: impl Fn(&Request) -> (u16, String) + Send + 'static,
    ) -> Self {
        Self::answering(move |request| {
            let (status, body) = answer(request);
            (status, headers.to_owned(), body)
        })
    }

    /// The same, with such lines for each response.
    pub fn answering(answer: impl Fn(&Request) -> (u16, String, String) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests: Arc<Mutex<Vec<Request>>> = Arc::default();
        let seen = requests.clone();
        thread::spawn(move || {
            for stream in listener.incoming() {
                let mut stream = BufReader::new(stream.unwrap());
                let lines = stream.by_ref().lines().map_while(Result::ok);
                let head = Vec::from_iter(lines.take_while(|it| !it.is_empty()))
                    .join("\n")
                    .to_lowercase();
                let length = head
                    .lines()
                    .find_map(|it| it.strip_prefix("content-length: "));
                let mut body = Vec::new();
                stream
                    .by_ref()
                    .take(length.map_or(0, |it| it.parse().unwrap()))
                    .read_to_end(&mut body)
                    .ok();
                let request = Request {
                    head,
                    body: String::from_utf8_lossy(&body).into_owned(),
                };
                seen.lock().unwrap().push(request.clone());
                let (status, headers, body) = answer(&request);
                let head = format!(
                    "HTTP/1.1 {status} X\r\n{headers}connection: close\r\ncontent-length: {}",
                    body.len()
                );
                write!(stream.get_mut(), "{head}\r\n\r\n{body}").ok();
            }
        });
        Self { url, requests }
    }

    /// Those since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}
