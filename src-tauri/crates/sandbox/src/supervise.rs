//! Watches a process until it ends, runs out of time or is no longer wanted.

use std::{
    io,
    io::Read,
    process::{Child, Command, ExitStatus, Stdio},
    sync::{
        mpsc,
        mpsc::{Receiver, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use countersign_model::Result;
use countersign_system::os;

const POLL: Duration = Duration::from_millis(50);
/// With no sandbox, a process can leave the group and keep the output open for ever.
const LAST_WORDS: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    Stopped,
}

/// Where standard output goes.
pub enum Stdout {
    /// With standard error, in the order in which they were written.
    Together,
    /// It is watched as a [`Stream`] of its own.
    Apart,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Output,
    Other,
}

/// Its whole group ends when this is dropped. Bubblewrap takes all that is in its sandbox with it.
pub struct Process {
    child: Child,
    printed: Receiver<(Stream, Vec<u8>)>,
}

impl Process {
    pub fn start(mut command: Command, input: Stdio, output: Stdout) -> Result<Self> {
        let (sender, printed) = mpsc::sync_channel(16);
        let watched = |stream| -> io::Result<io::PipeWriter> {
            let ((mut reader, writer), sender) = (io::pipe()?, sender.clone());
            thread::spawn(move || {
                let mut buffer = vec![0; 1 << 16];
                while let Ok(read @ 1..) = reader.read(&mut buffer)
                    && sender.send((stream, buffer[..read].to_vec())).is_ok()
                {}
            });
            Ok(writer)
        };
        let errors = watched(Stream::Other)?;
        match output {
            Stdout::Together => command.stdout(errors.try_clone()?),
            Stdout::Apart => command.stdout(watched(Stream::Output)?),
        };
        os::in_own_session(command.stdin(input).stderr(errors));
        Ok(Self { child: command.spawn()?, printed })
    }

    pub fn watch(
        mut self,
        limit: Duration,
        mut print: impl FnMut(Stream, &[u8]) -> Result<()>,
        mut wanted: impl FnMut() -> Result<bool>,
    ) -> Result<Ending> {
        let began = Instant::now();
        let ending = loop {
            match self.printed.recv_timeout(POLL) {
                Ok((stream, bytes)) => print(stream, &bytes)?,
                Err(RecvTimeoutError::Disconnected) => thread::sleep(POLL / 10),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Some(status) = self.child.try_wait()? {
                break Ending::Exited(status);
            } else if began.elapsed() > limit {
                break Ending::TimedOut;
            } else if !wanted()? {
                break Ending::Stopped;
            }
        };
        os::end_group(self.child.id());
        let ended = Instant::now();
        while let Some(left) = LAST_WORDS.checked_sub(ended.elapsed())
            && let Ok((stream, bytes)) = self.printed.recv_timeout(left)
        {
            print(stream, &bytes)?;
        }
        Ok(ending)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !matches!(self.child.try_wait(), Ok(Some(_))) {
            os::end_group(self.child.id());
            // It has been killed, so there is no outcome to learn.
            let _ = self.child.wait();
        }
    }
}
