//! The three programs, away from the checkout. `make test-install` names each real installation in `INSTALLED_BIN`.

use std::{path::PathBuf, process::Command};

use hometabs_testkit::{Home, home::paths, wait::within};

#[tokio::test]
async fn an_installed_folder_runs_an_errand() {
    let home = Home::prepare();
    // Chrome starts only when it is used, so this also runs where there is no browser.
    home.set("HOMETABS_BROWSER", "chrome").set("CHROME_COMMAND", "false");
    // As the Python Hometabs leaves things.
    home.unset("HOMETABS_HOME").write("work/.env", "STATE_FILE=~/.hometabs/state.json\n");
    home.write("user/.hometabs/state.json", "{}");
    let folder = std::env::var_os("INSTALLED_BIN").map(PathBuf::from).unwrap_or_else(|| {
        let built = ["hometabs", "hometabs-gateway", "hometabs-worker"].map(paths::binary);
        assert!(Command::new("cp").args(built).arg(home.path("user")).status().unwrap().success());
        home.path("user")
    });
    // As a package manager links it.
    let link = home.path("work/hometabs");
    std::os::unix::fs::symlink(folder.join("hometabs"), &link).unwrap();
    let hometabs = |arguments: &[&str]| {
        let mut command = home.command(&link);
        command.args(arguments);
        command
    };
    home.spawn_instead(hometabs(&["run"]));
    home.log.shows("polling Telegram").await;

    home.write("shop/.env", "KEY=\"another program's,\non two lines\"");
    let asking = hometabs(&["ask", "When is bin day?"]).current_dir(home.path("shop")).spawn().unwrap();
    let asked = home.model.is_asked("When is bin day?").await;
    assert!(asked.mentions("hometabs:sign-in") && asked.tool("open").is_some());
    asked.answers("Tuesday.");

    assert_eq!(within("the answer", asking.wait_with_output()).await.unwrap().stdout, b"Tuesday.\n");
    assert!(["hometabs.db", "state.json"].iter().all(|name| home.path("user/.hometabs").join(name).is_file()));
    let worker = home.processes_in(hometabs_testkit::Role::Worker).remove(0);
    assert!(PathBuf::from(&worker.arguments()[0]).starts_with(folder.canonicalize().unwrap()));
    assert!(hometabs(&["man", "man1"]).status().await.unwrap().success());
    assert!(home.path("work/man1/hometabs-service-install.1").is_file());
    let completions = hometabs(&["completions", "zsh"]).output().await.unwrap().stdout;
    assert!(String::from_utf8_lossy(&completions).contains("--bot-token-file"));
}
