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

use crate::watchdog::Watchdog;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// How long to keep reading output after the process ends. With no sandbox, a process can leave the group and
/// keep the output open for ever.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug)]
pub enum ProcessOutcome {
    Exited(ExitStatus),
    TimedOut,
    Stopped,
}

/// Where standard output goes.
pub enum Stdout {
    /// It is merged with standard error, in the order of writing.
    Together,
    /// It is watched as a [`Stream`] of its own.
    Apart,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Output,
    Other,
}

/// A supervised child process. Dropping it kills its whole process group, and with bubblewrap everything in
/// its sandbox.
pub struct Process {
    child: Child,
    _watchdog: Watchdog,
    output_chunks: Receiver<(Stream, Vec<u8>)>,
}

impl Process {
    pub fn start(mut command: Command, input: Stdio, output: Stdout) -> Result<Self> {
        let (sender, output_chunks) = mpsc::sync_channel(16);
        let forwarding_pipe = |stream| -> io::Result<io::PipeWriter> {
            let (mut reader, writer) = io::pipe()?;
            let sender = sender.clone();
            thread::spawn(move || {
                let mut buffer = vec![0; 1 << 16];
                while let Ok(read @ 1..) = reader.read(&mut buffer)
                    && sender.send((stream, buffer[..read].to_vec())).is_ok()
                {}
            });
            Ok(writer)
        };
        let errors = forwarding_pipe(Stream::Other)?;
        match output {
            Stdout::Together => command.stdout(errors.try_clone()?),
            Stdout::Apart => command.stdout(forwarding_pipe(Stream::Output)?),
        };
        os::in_own_session(command.stdin(input).stderr(errors));
        let mut watchdog = Watchdog::start()?;
        let child = command.spawn()?;
        watchdog.watch(child.id());
        Ok(Self { child, _watchdog: watchdog, output_chunks })
    }

    /// Passes output to `on_output` until the process exits, `timeout` passes or `should_continue` returns
    /// false.
    pub fn watch(
        mut self,
        timeout: Duration,
        mut on_output: impl FnMut(Stream, &[u8]) -> Result<()>,
        mut should_continue: impl FnMut() -> Result<bool>,
    ) -> Result<ProcessOutcome> {
        let started = Instant::now();
        let ending = loop {
            match self.output_chunks.recv_timeout(POLL_INTERVAL) {
                Ok((stream, bytes)) => on_output(stream, &bytes)?,
                Err(RecvTimeoutError::Disconnected) => thread::sleep(POLL_INTERVAL / 10),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Some(status) = self.child.try_wait()? {
                break ProcessOutcome::Exited(status);
            } else if started.elapsed() > timeout {
                break ProcessOutcome::TimedOut;
            } else if !should_continue()? {
                break ProcessOutcome::Stopped;
            }
        };
        os::kill_group(self.child.id());
        let ended = Instant::now();
        while let Some(remaining) = DRAIN_TIMEOUT.checked_sub(ended.elapsed())
            && let Ok((stream, bytes)) = self.output_chunks.recv_timeout(remaining)
        {
            on_output(stream, &bytes)?;
        }
        Ok(ending)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !matches!(self.child.try_wait(), Ok(Some(_))) {
            os::kill_group(self.child.id());
            // It has been killed, so there is no outcome to learn.
            let _ = self.child.wait();
        }
    }
}
