//! Asks an X11 window to close. The tests have no window manager, and Debian's xdotool cannot do this.

use std::{
    io::{Read, Write},
    os::unix::net::UnixStream,
};

const INTERN_ATOM: u8 = 16;
const SEND_EVENT: u8 = 25;
const CLIENT_MESSAGE: u8 = 33;

/// Sends `WM_DELETE_WINDOW`.
pub fn ask_to_close(display: &str, window: u32) {
    let mut server = UnixStream::connect(format!("/tmp/.X11-unix/X{}", &display[1..])).unwrap();
    // Little-endian, protocol 11.0, no authorisation.
    server.write_all(b"l\0\x0b\0\0\0\0\0\0\0\0\0").unwrap();
    let greeting = read(&mut server, 8);
    read(&mut server, 4 * usize::from(u16::from_le_bytes([greeting[6], greeting[7]])));

    let protocols = intern_atom(&mut server, "WM_PROTOCOLS");
    let delete = intern_atom(&mut server, "WM_DELETE_WINDOW");
    let kind = u32::from_le_bytes([CLIENT_MESSAGE, 32, 0, 0]);
    let words = [window, 0, kind, window, protocols, delete, 0, 0, 0, 0];
    request(&mut server, SEND_EVENT, &words.map(u32::to_le_bytes).concat());
    // Wait for a reply, which shows that the server has handled the earlier requests.
    intern_atom(&mut server, "WM_PROTOCOLS");
}

/// Interns an atom and returns its id. The length of both names used here is a multiple of four, so neither
/// needs padding.
fn intern_atom(server: &mut UnixStream, name: &str) -> u32 {
    request(server, INTERN_ATOM, &[&[name.len() as u8, 0, 0, 0], name.as_bytes()].concat());
    u32::from_le_bytes(read(server, 32)[8..12].try_into().unwrap())
}

fn request(server: &mut UnixStream, opcode: u8, body: &[u8]) {
    server.write_all(&[&[opcode, 0, 1 + body.len() as u8 / 4, 0], body].concat()).unwrap();
}

fn read(server: &mut UnixStream, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    server.read_exact(&mut bytes).unwrap();
    bytes
}
