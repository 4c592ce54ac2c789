use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

/// A clean file: five people with two kinds of taste.
pub const RATINGS: &str = "user,item,rating
ann,alien,5
ann,brazil,4.5
ann,clue,1
bob,alien,4
bob,brazil,5
bob,dune,4
cy,alien,1
cy,clue,5
cy,dune,1.5
di,brazil,2
di,clue,4
ed,dune,3
";

/// A folder of its own in which to run picorec.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `ratings.csv`, and a `model` trained on it.
    pub fn trained(ratings: &str, flags: &str) -> Self {
        let folder = Self::new();
        folder.write("ratings.csv", ratings).ok(&format!("train ratings.csv -o model {flags}"));
        folder
    }

    /// With a copy of `fixtures/`.
    pub fn with_fixtures() -> Self {
        fn copy(from: &Path, to: &Path) {
            std::fs::create_dir_all(to).unwrap();
            for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
                let (from, to) = (entry.path(), to.join(entry.file_name()));
                if from.is_dir() { copy(&from, &to) } else { _ = std::fs::copy(from, to).unwrap() }
            }
        }
        let folder = Self::new();
        copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/cli/fixtures"), folder.0.path());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// `line` is split at spaces. `DATA/` stands for the folder of public data.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_picorec"));
        let words = line
            .split_whitespace()
            .map(|word| word.strip_prefix("DATA/").map_or(word.into(), public_data));
        command.args(words).current_dir(self.0.path());
        command
    }

    /// Standard output and standard error of a run that must end with `status`.
    #[track_caller]
    pub fn run(&self, line: &str, status: i32) -> [String; 2] {
        let Output { status: actual, stdout, stderr } = self.command(line).output().unwrap();
        let texts = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(actual.code(), Some(status), "picorec {line}: {texts:?}");
        texts
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let [stdout, _] = self.run(line, 0);
        stdout
    }

    /// Standard output of a run that is given `input`, and must succeed.
    #[track_caller]
    pub fn typed(&self, line: &str, input: impl AsRef<[u8]>) -> String {
        let input = std::fs::File::open(self.write("typed", input).path("typed")).unwrap();
        let output = self.command(line).stdin(input).output().unwrap();
        assert!(output.status.success(), "picorec {line}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --format json"))).unwrap()
    }

    /// Runs a command that must end with `status`, and say each of `words` on standard error.
    #[track_caller]
    pub fn says(&self, line: &str, status: i32, words: &[&str]) {
        let [_, stderr] = self.run(line, status);
        assert!(words.iter().all(|word| stderr.contains(word)), "expected {words:?} in: {stderr}");
    }
}

/// The bytes of the model trained on a file.
#[track_caller]
pub fn model_of(file: impl AsRef<[u8]>, flags: &str) -> Vec<u8> {
    let folder = Folder::new();
    folder
        .write("ratings.csv", file)
        .ok(&format!("train ratings.csv -o model --algo cosine {flags}"));
    folder.read("model")
}

pub fn public_data(name: &str) -> PathBuf {
    let folder = std::env::var_os("PICOREC_DATA").expect("PICOREC_DATA must name the public data");
    PathBuf::from(folder)
        .join(name)
        .canonicalize()
        .expect("the file must be under an absolute PICOREC_DATA")
}

/// A third of all pairs, rated from 0 to 1 by two kinds of taste, and then put on a `scale`.
pub fn generated(users: u32, items: u32, scale: impl Fn(f64) -> f64) -> String {
    let mut text = String::from("user,item,rating\n");
    for (user, item) in (0..users).flat_map(|user| (0..items).map(move |item| (user, item))) {
        let hash = (user * 7919 + item * 104_729 + user * item).wrapping_mul(2_654_435_761) >> 8;
        if hash % 3 == 0 {
            let liking =
                if user % 2 == item % 2 { 0.7 } else { 0.0 } + f64::from(hash % 31) / 100.0;
            writeln!(text, "{user},{item},{}", scale(liking)).unwrap();
        }
    }
    text
}

pub fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

/// One key of each row.
pub fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

pub fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

/// Plays by two kinds of people, each of whom keeps mostly to the items of their own parity.
pub fn plays(users: u32, items: u32) -> String {
    let liked = generated(users, items, |liking| liking);
    let rows = liked.lines().skip(1).filter_map(|line| line.rsplit_once(','));
    let kept = rows.filter(|(_, liking)| liking.parse::<f64>().unwrap() > 0.28);
    kept.fold("user,item\n".into(), |text, (pair, _)| text + pair + "\n")
}

/// One key of each row, where it holds a number as text.
pub fn ids(rows: &Value, key: &str) -> Vec<u32> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap().parse().unwrap()).collect()
}
