use std::{fs, os::unix::fs::symlink, time::SystemTime};

use super::*;

#[test]
fn a_name_in_use_gets_a_number_unless_the_bytes_are_the_same() {
    let home = tempfile::tempdir().unwrap();
    let folder = Folder::open(home.path()).unwrap();

    let names = ["one", "two", "one", "two", ""].map(|text| folder.keep("a.pdf", text.as_bytes()).unwrap().name);

    assert_eq!(names, ["a.pdf", "a (2).pdf", "a.pdf", "a (2).pdf", "a (3).pdf"]);
    assert_eq!(fs::read(home.path().join("files/a (2).pdf")).unwrap(), b"two");
    assert_eq!(fs::read_dir(home.path().join("files")).unwrap().count(), 3);
}

#[test]
fn planted_links_and_pipes_are_never_followed() {
    let home = tempfile::tempdir().unwrap();
    let (chat, outside) = (home.path().join("chat"), home.path().join("outside"));
    [&chat, &outside].into_iter().for_each(|folder| fs::create_dir(folder).unwrap());
    fs::write(outside.join("secret"), "same").unwrap();
    symlink(&outside, chat.join("files")).unwrap();

    let folder = Folder::open(&chat).unwrap();
    symlink(outside.join("secret"), chat.join("files/a")).unwrap();
    symlink(outside.join("new"), chat.join("files/a (2)")).unwrap();
    nix::unistd::mkfifo(&chat.join("files/a (3)"), nix::sys::stat::Mode::S_IRWXU).unwrap();

    assert_eq!(folder.keep("a", b"same").unwrap().name, "a (4)");
    assert_eq!(fs::read_dir(&outside).unwrap().count(), 1);
}

#[test]
fn the_oldest_files_make_room() {
    let home = tempfile::tempdir().unwrap();
    let folder = Folder { quota: Size(10), ..Folder::open(home.path()).unwrap() };
    for name in ["newer", "older"] {
        assert_eq!(folder.keep(name, b"12345").unwrap().evicted, [""; 0]);
    }
    fs::File::open(home.path().join("files/older")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();

    assert_eq!(folder.keep("newest", b"1").unwrap().evicted, ["older"]);
}
