//! A faulty line to a real server: it breaks at the first append.

use std::io::{Read, Write, copy};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

/// The server's end of the broken connection, and the append that has not reached it.
pub(super) struct Intercepted {
    server: TcpStream,
    append: Vec<u8>,
}

impl Intercepted {
    /// Lets the server have it, and waits until it has answered into the void.
    pub(super) fn deliver(mut self) {
        const READY_FOR_QUERY: &[u8] = b"Z\0\0\0\x05I";
        self.server.write_all(&self.append).unwrap();
        let mut answer = Vec::new();
        while !answer.ends_with(READY_FOR_QUERY) {
            answer.extend(receive(&mut self.server).unwrap());
        }
    }
}

pub(super) struct Relay {
    listener: TcpListener,
    server: String,
    pub(super) url: String,
}

impl Relay {
    pub(super) fn to(url: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = url.split(['@', '/']).nth(3).unwrap().to_owned();
        let url = format!("{}?sslmode=disable", url.replace(&server, &listener.local_addr().unwrap().to_string()));
        Self { listener, server, url }
    }

    /// Carries the next connection until its client appends, and hangs up on the client there.
    pub(super) fn intercept(&self) -> Intercepted {
        let (mut client, mut server) = self.accept();
        let (mut answers, mut back) = (server.try_clone().unwrap(), client.try_clone().unwrap());
        answers.set_read_timeout(Some(Duration::from_millis(10))).unwrap();
        let is_cut = AtomicBool::new(false);
        let append = thread::scope(|scope| {
            scope.spawn(|| {
                while !is_cut.load(Ordering::SeqCst) {
                    let _ = copy(&mut answers, &mut back);
                }
            });
            let is_append = |sent: &Vec<u8>| sent.windows(6).any(|word| word == b"unnest");
            let mut sent = std::iter::from_fn(|| receive(&mut client));
            let append = sent.find(|sent| is_append(sent) || server.write_all(sent).is_err());
            is_cut.store(true, Ordering::SeqCst);
            append
        });
        client.shutdown(Shutdown::Both).unwrap();
        server.set_read_timeout(None).unwrap();
        Intercepted { server, append: append.unwrap() }
    }

    /// Carries the next connection to its end.
    pub(super) fn carry(&self) {
        let (client, server) = self.accept();
        thread::scope(|scope| {
            scope.spawn(|| copy(&mut &server, &mut &client));
            let _ = copy(&mut &client, &mut &server);
            let _ = server.shutdown(Shutdown::Both);
        });
    }

    fn accept(&self) -> (TcpStream, TcpStream) {
        (self.listener.accept().unwrap().0, TcpStream::connect(&self.server).unwrap())
    }
}

fn receive(stream: &mut TcpStream) -> Option<Vec<u8>> {
    let mut buffer = vec![0; 1 << 16];
    let length = stream.read(&mut buffer).ok().filter(|length| *length > 0)?;
    Some(buffer[..length].to_vec())
}
