//! The process that opens a file.

use hometabs_proto::{
    media::{Content, Job, Task, Unreadable},
    worker::Fence,
};
use hometabs_testkit::media::decode;

#[test]
fn it_reads_its_conversations_folder_and_nothing_else() {
    let root = tempfile::tempdir().unwrap();
    let (folder, secret) = (root.path().join("chat"), root.path().join("secret"));
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("list"), "milk").unwrap();
    std::fs::write(&secret, "token").unwrap();
    std::os::unix::fs::symlink(&secret, folder.join("link")).unwrap();
    let fence = Fence { readable: vec![folder.clone()], ports: vec![], private: vec![secret.clone()], canary: secret };
    let read =
        |name| decode(Job { file: folder.join(name), task: Task::Read { codes: true }, fence: Some(fence.clone()) });

    assert_eq!(read("list"), Ok(Content::Text("milk".to_owned())));
    for outside in ["link", "../secret"] {
        assert!(matches!(read(outside), Err(Unreadable::Trouble { detail }) if detail.contains("cannot be opened")));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn it_has_two_gigabytes_and_leaves_no_dump() {
    let job = Job { file: "/proc/self/limits".into(), task: Task::Read { codes: true }, fence: None };
    let Ok(Content::Text(limits)) = decode(job) else { panic!("it cannot read its limits") };
    let limits = limits.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(limits.contains("data size 2147483648 2147483648") && limits.contains("core file size 0 0"), "{limits}");
}
