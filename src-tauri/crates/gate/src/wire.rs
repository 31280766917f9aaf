//! Frames on a socket: four bytes of length, then that many bytes. A message is one frame of JSON, and a file is any
//! number of frames and then an empty one.

use std::{
    io,
    io::{ErrorKind, Read, Write},
    os::unix::net::UnixStream,
    time::Duration,
};

use countersign_model::{Code, Error, Result, text};
use serde::{Serialize, de::DeserializeOwned};

const CHUNK_BYTES: usize = 1 << 16;
const POLL: Duration = Duration::from_millis(200);
/// How long the other end may leave what is sent unread.
const WRITE_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Wire<S> {
    pub stream: S,
    max_frame_bytes: usize,
}

impl<S: Read + Write> Wire<S> {
    pub fn new(stream: S, max_frame_bytes: usize) -> Self {
        Self { stream, max_frame_bytes }
    }

    fn write_frame(&mut self, bytes: &[u8]) -> Result<()> {
        let length = u32::try_from(bytes.len()).map_err(|_| too_large(u32::MAX.into()))?;
        self.stream
            .write_all(&length.to_be_bytes())
            .and_then(|()| self.stream.write_all(bytes))
            .map_err(broken)
    }

    fn read_frame(&mut self) -> Result<Vec<u8>> {
        let mut length = [0; 4];
        self.stream.read_exact(&mut length).map_err(broken)?;
        let length = u32::from_be_bytes(length) as usize;
        if length > self.max_frame_bytes {
            return Err(too_large(self.max_frame_bytes as u64));
        }
        let mut frame = vec![0; length];
        self.stream.read_exact(&mut frame).map_err(broken)?;
        Ok(frame)
    }

    pub fn send(&mut self, message: &impl Serialize) -> Result<()> {
        self.write_frame(&serde_json::to_vec(message)?)
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> Result<T> {
        serde_json::from_slice(&self.read_frame()?).map_err(|error| {
            Code::InvalidArgument
                .because(format!(
                    "A message on the socket is malformed: {}.",
                    text::shortened(&error.to_string(), 200)
                ))
                .hint("Use the same version of the countersign command on both sides.")
        })
    }

    pub fn send_file(&mut self, mut file: impl Read) -> Result<()> {
        let mut chunk = vec![0; CHUNK_BYTES];
        loop {
            let read = file.read(&mut chunk)?;
            self.write_frame(&chunk[..read])?;
            if read == 0 {
                return Ok(());
            }
        }
    }

    /// Receives a file of at most `limit` bytes, and returns its size.
    pub fn receive_file(&mut self, mut into: impl Write, limit: u64) -> Result<u64> {
        let mut total = 0;
        loop {
            let chunk = self.read_frame()?;
            total += chunk.len() as u64;
            if chunk.is_empty() {
                return Ok(total);
            } else if total > limit {
                return Err(too_large(limit));
            }
            into.write_all(&chunk)?;
        }
    }
}

fn too_large(limit: u64) -> Error {
    Code::LimitExceeded
        .because(format!("What was sent is over the socket's limit of {limit} bytes."))
        .hint("Send less at once.")
}

fn broken(error: io::Error) -> Error {
    Code::Unreachable
        .because("The connection to Countersign was cut, or its socket was revoked.")
        .hint("Run the command again. Nothing is lost, and nothing happens twice.")
        .caused_by(&error)
}

/// A socket whose reads end as soon as `should_stop` is true, however slowly the other end sends.
pub struct Interruptible<F> {
    pub socket: UnixStream,
    should_stop: F,
}

impl<F: Fn() -> bool> Interruptible<F> {
    pub fn new(socket: UnixStream, should_stop: F) -> Result<Self> {
        socket.set_read_timeout(Some(POLL))?;
        socket.set_write_timeout(Some(WRITE_TIMEOUT))?;
        Ok(Self { socket, should_stop })
    }
}

impl<F: Fn() -> bool> Read for Interruptible<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !(self.should_stop)() {
            match self.socket.read(buffer) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                read => return read,
            }
        }
        Err(ErrorKind::TimedOut.into())
    }
}

impl<F> Write for Interruptible<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;
    use crate::protocol::{Call, Request};

    const LIMIT: usize = 1 << 16;

    fn conversation(file: &[u8]) -> Vec<u8> {
        let mut wire = Wire::new(Cursor::new(Vec::new()), LIMIT);
        wire.send(&Request {
            version: 1,
            caller: None,
            call: Call::Show { proposal: "x".into(), patch: true },
        })
        .unwrap();
        wire.send_file(file).unwrap();
        wire.stream.into_inner()
    }

    #[test]
    fn damaged_input_is_refused_or_stays_within_the_limits() {
        let mut random = fastrand::Rng::with_seed(16);
        let mut refused = 0;
        for _ in 0..20_000 {
            let mut bytes = conversation(&vec![7; random.usize(..300)]);
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..=bytes.len());
                let end =
                    if random.u8(..8) == 0 { bytes.len() } else { bytes.len().min(at + random.usize(..3)) };
                bytes.splice(at..end, (0..random.usize(..3)).map(|_| random.u8(..)).collect::<Vec<_>>());
            }
            let mut wire = Wire::new(Cursor::new(bytes), LIMIT);
            let mut file = Vec::new();

            let outcome = wire.receive::<Request>().and_then(|_| wire.receive_file(&mut file, 200));

            assert!(file.len() <= 200);
            if let Err(error) = outcome {
                assert!(
                    [Code::InvalidArgument, Code::LimitExceeded, Code::Unreachable].contains(&error.code),
                    "{error}"
                );
                refused += 1;
            }
        }
        assert!((10_000..20_000).contains(&refused), "{refused}");
    }

    #[test]
    fn a_file_of_several_frames_arrives_whole_and_one_that_is_cut_does_not() {
        let file: Vec<u8> = (0..200_000_u32).map(|number| number as u8).collect();
        for cut in [0, 1, 4] {
            let mut bytes = conversation(&file);
            bytes.truncate(bytes.len() - cut);
            let mut wire = Wire::new(Cursor::new(bytes), LIMIT);
            let mut received = Vec::new();
            wire.receive::<Request>().unwrap();
            assert_eq!(wire.receive_file(&mut received, 200_000).is_ok(), cut == 0);
            assert_eq!(received, file);
        }
    }

    #[test]
    fn a_silent_sender_is_given_up() {
        let (ours, _theirs) = UnixStream::pair().unwrap();
        let looks = std::cell::Cell::new(0);
        let mut wire = Wire::new(Interruptible::new(ours, || looks.replace(1) == 1).unwrap(), LIMIT);
        assert_eq!(wire.receive::<Request>().unwrap_err().code, Code::Unreachable);
    }
}
