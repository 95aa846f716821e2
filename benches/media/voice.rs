//! Each program starts, loads the same weights in 8 bits, finds the language, transcribes and exits.
//! Ours is timed from the note's arrival at Telegram's stand-in to the transcript's.

use std::{fs, process::Command, time::Instant};

use hometabs_testkit::{
    Home, Reply,
    media::{RATE, speech, spoken, voice_note, whisper_tiny},
};

use crate::{Samples, output, python, tool};

const WHAT: &str = "A voice note of 30 s";
const TEXT: &str = "Good morning. Please look at my last three orders and tell me which of them have arrived. Then find \
                    the electricity bill for this month, and check whether the amount is higher than it was last year. \
                    If it is, write a short letter to the company and ask them for the reason. After that, book a \
                    table for four people on Friday evening, and remind me to call the doctor tomorrow.";

pub async fn measure(rounds: usize, samples: &mut Samples) {
    let weights = std::env::var_os("BENCH_WHISPER").map_or_else(whisper_tiny, Into::into);
    let home = Home::start_with(|home| home.set("HOMETABS_WHISPER", &weights)).await;
    home.model.respond(|_| Some(Reply::text("Done.")));
    let (ana, mut sound) = (home.chat("ana"), speech("en-us", TEXT));
    assert!((25 * RATE..=30 * RATE).contains(&sound.len()), "{} s of speech", sound.len() / RATE);
    sound.resize(30 * RATE - RATE / 10, 0);
    let note = voice_note(&sound);
    // whisper.cpp reads no Opus.
    home.write("note.ogg", &note).write("note.wav", spoken("en-us", TEXT));
    let ours = async || {
        let began = Instant::now();
        ana.sends(ana.compose_file("voice", "", note.clone(), ""));
        let transcript = ana.hears("🎤").await;
        ana.hears("Done.").await;
        check("Hometabs", &transcript.text);
        transcript.at - began
    };

    ours().await;
    python("voice.py", &[&"convert", &weights, &home.path("ctranslate2")]);
    let converted = fs::read_dir(home.path("state/whisper")).expect("a model").flatten().next().expect("one").path();
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(4).to_string();
    let mut whisper_cpp = Command::new(tool("whisper-cpp/bin/whisper-cli"));
    whisper_cpp.args(["-l", "auto", "-bs", "1", "-nt", "-t", &threads, "-m"]).arg(converted).arg(home.path("note.wav"));
    for round in 0..rounds {
        let ours = ours().await;
        let mut time = |peer, transcribe: &mut dyn FnMut() -> String| {
            let began = Instant::now();
            check(peer, &transcribe());
            samples.add(WHAT, peer, 1.0, [ours, began.elapsed()]);
        };
        time("faster-whisper", &mut || {
            python("voice.py", &[&"transcribe", &home.path("ctranslate2"), &home.path("note.ogg")])
        });
        // Once is enough: conda-forge's build is many times slower than either.
        if round == 0 && tool("whisper-cpp").exists() {
            time("whisper.cpp", &mut || output(&mut whisper_cpp));
        }
    }
}

fn check(program: &str, transcript: &str) {
    eprintln!("{program}: {}", transcript.trim());
    assert!(["morning", "company", "tomorrow"].iter().all(|word| transcript.contains(word)), "{program} misheard");
}
