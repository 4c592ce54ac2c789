//! Files as people save them give the clean file's model.

use proptest::prelude::*;
use serde_json::json;

use crate::support::{Folder, RATINGS, column, model_of, seeded_cases};

fn each_line(edit: impl Fn(usize, Vec<&str>) -> String) -> String {
    RATINGS
        .lines()
        .enumerate()
        .map(|(at, line)| edit(at, line.split(',').collect()) + "\n")
        .collect()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn ways_of_saving_the_same_ratings() {
    let body = RATINGS.split_once('\n').unwrap().1;
    let mut files: Vec<String> = ["\t", ";", "|", " ", "   ", "::", " , ", "\u{a0},"]
        .iter()
        .flat_map(|separator| [RATINGS, body].map(|text| text.replace(',', separator)))
        .collect();
    files.extend([
        body.into(),
        format!("\u{feff}{RATINGS}"),
        RATINGS.replace('\n', "\r\n"),
        RATINGS.replace('\n', "\r"),
        RATINGS.replace('\n', "\n\n  \n,,\n"),
        RATINGS.replace('\n', ",\n"),
        RATINGS.trim_end().into(),
        format!("Film club ratings\n\n{RATINGS}"),
        format!("Film club, 2024,\nRows,12,\n{RATINGS}"),
        format!("Film club\n{body}"),
        format!("sep=;\n{}", RATINGS.replace(',', ";")),
        format!("User ID,MOVIE_ID, Stars \n{body}"),
        format!("wer,was,Note\n{body}"),
        format!("user,show,rating (1-5),discount\n{}", body.replace('\n', ",10\n")),
        format!("My movie ratings\n{}", RATINGS.replace(',', " ")),
        format!(",alien,5\n{body}"),
        RATINGS.replace(',', " ").replace('.', ","),
        body.replace(',', "|").replace('\n', ",0\n").replace(".5,0", ",5"),
        "Film club,March 2024,,,\nwho,alien,brazil,clue,dune\nann,5,4.5,1,\nbob,4,5,,4\ncy,1,,5,1.5\ndi,,2,4,\ned,,,,3\n".into(),
        RATINGS.replace(',', ";").replace('.', ","),
        body.replace(',', ";").replace('.', ","),
        each_line(|_, cells| {
            format!("{},{},\"{}\"", cells[0], cells[1], cells[2].replace('.', ","))
        }),
        each_line(|_, cells| format!("\"{}\"", cells.join("\", \""))),
        each_line(|at, cells| format!("{},note {at},{},{}", cells[2], cells[1], cells[0])),
        each_line(|at, cells| {
            format!("{},{}", if at == 0 { String::new() } else { at.to_string() }, cells.join(","))
        }),
        body.lines().rev().map(|line| format!("{line}\n")).collect(),
        "name,alien,brazil,clue,dune\nann,5,4.5,1,\nbob,4,5,,4\ncy,1,,5,1.5\ndi,,2,4,\ned,,,NA,3\n"
            .into(),
        "film,ann,bob,cy,di,ed\nalien,5,4,1,,\nbrazil,4.5,5,,2,\nclue,1,,5,4,\ndune,,4,1.5,,3\n"
            .into(),
    ]);
    let clean = model_of(RATINGS, "");
    for file in files {
        assert!(model_of(&file, "") == clean, "another model from:\n{file}");
    }
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        assert!(model_of(utf16(&format!("\u{feff}{RATINGS}"), order), "") == clean);
    }
    assert!(model_of(utf16(RATINGS, u16::to_le_bytes), "--encoding utf-16le") == clean);
    let shuffled = each_line(|_, cells| format!("{},x,{},{}", cells[2], cells[1], cells[0]));
    assert!(model_of(&shuffled, "--columns 4,Item,1") == clean);
}

#[test]
fn grids_with_numbers_for_names() {
    let clean = model_of("0,0,5\n0,2,1\n1,1,4\n1,2,2\n2,0,3\n", "");
    for corner in ["user", ""] {
        assert!(model_of(format!("{corner},0,1,2\n0,5,,1\n1,,4,2\n2,3,,\n"), "") == clean);
    }
    assert!(model_of("0\t0 5\n0\t2 1\n1\t1 4\n1\t2 2\n2\t0 3\n", "") == clean);
    let named = model_of("ann,101,5\nann,103,4\nbob,102,2\nbob,103,1\n", "");
    assert!(model_of("Friend,101,102,103\nann,5,,4\nbob,,2,1\n", "") == named);
    assert!(model_of("5 0 1\n0 4 2\n3.0 0.0 0\n", "--layout matrix --missing 0") == clean);
}

#[test]
fn a_file_that_could_be_either_names_the_flag() {
    let (folder, full) = (Folder::new(), "name,a,b\nann,5,1\nbob,4,2\n");
    folder.write("full.csv", full).says(
        "train full.csv -o model",
        1,
        &["--layout grid", "--layout long"],
    );
    assert!(
        model_of(full, "--layout grid") == model_of("ann,a,5\nann,b,1\nbob,a,4\nbob,b,2\n", "")
    );
    assert!(model_of(full, "--layout long") == model_of("ann,5,1\nbob,4,2\n", ""));
    folder.write("bare.txt", "0 0 2 0 1\n0 3 0 0 4\n").says(
        "train bare.txt -o model",
        1,
        &["--layout matrix"],
    );
    for (file, flag) in [
        ("a,b,c,d\nx,y,1,2\nx,z,1,2\n", "--columns"),
        ("No,Name,Movie,Rating\n1,ann,Up,5\n2,bob,Up,3\n", "--columns"),
        ("user,movie,avg_rating,user_rating\nann,Up,4.1,5\nbob,Up,4.1,3\n", "--columns"),
        ("Timestamp,Name,Up,Jaws\n2024-01-05,ann,5,3\n2024-01-06,bob,4,2\n", "--layout"),
        ("Name,Dune,Overall\nann,5,4\nbob,,2\n", "--layout"),
        ("user;item;rating;day\nann;a;4,125;01.02\n", "--decimal"),
    ] {
        folder.write("odd.csv", file).says("train odd.csv -o model", 1, &[flag]);
    }
}

#[test]
fn one_line_says_what_was_read() {
    let file = format!("{RATINGS}ed,alien,\ned,clue,NA\n,clue,3\ned,dune,0\n");
    let [_, stderr] = Folder::new().write("r.csv", file).run("train r.csv -o model", 0);
    assert_eq!(
        stderr.lines().next().unwrap(),
        "read r.csv: 12 ratings from 0 to 5, 5 users, 4 items (user = user, item = item, value = rating; \
         split by \",\"); 3 rows skipped for an empty user, item or value; 1 repeated pair, the latest in the file wins"
    );
}

#[test]
fn the_latest_rating_wins_and_events_add_up() {
    let rated = |value: u8| model_of(format!("a,x,{value}\nb,x,1\n"), "");
    assert!(model_of("a,x,5\nb,x,1\na,x,2\n", "") == rated(2));
    assert!(model_of("a,x,5,900000001\nb,x,1,900000000\na,x,2,900000000\n", "") == rated(5));
    let dated = "user,item,rating,date\na,x,5,2024/10/1 9:05\nb,x,1,\na,x,2,2024-09-30T23:00:00Z\n";
    assert!(model_of(dated, "") == rated(5));
    assert!(model_of(dated, "--repeats last") == rated(2));
    assert!(model_of("user,item\na,x\nb,x\na,x\na,x\n", "") == rated(3));
    assert!(model_of("user,item,plays\na,x,5\nb,x,1\na,x,2\n", "") == rated(7));

    assert!(
        model_of("a,x,5,2 Feb 2024\nb,x,1,1 Jan 2024\na,x,2,31.01.2024 10:00\n", "") == rated(5)
    );

    assert!(
        model_of("reviewerID,asin,overall,unixReviewTime\na,x,5,2\na,x,2,1\nb,x,1,1\n", "")
            == rated(5)
    );
    assert!(model_of("a,x,5,2024-01-05\na,x,2,2023-01-05\nb,x,1,\n", "") == rated(5));
    assert!(
        model_of("user,item,when\na,x,1700000000\nb,x,1700000005\na,x,1700000100\n", "")
            == rated(2)
    );
    assert!(
        model_of("a,book\nb,game\na,film\n", "")
            == model_of("user,item\na,book\nb,game\na,film\n", "")
    );

    let unclear = "user,item,rating,date\na,x,5,1/2/2024\na,x,2,2/1/2024\n";
    Folder::new().write("r.csv", unclear).says(
        "train r.csv -o model",
        1,
        &["--date-order", "--repeats last"],
    );
}

#[test]
fn ids_are_text_kept_as_written() {
    let ids = ["7", "007", "999999", "1000000", "98765432109876543210", "7.0", "B00005N7P0", "NA"];
    let rows: String = ids.iter().map(|id| format!("{id},{id},4\n")).collect();
    let folder = Folder::trained(&format!("user,item,rating\n{rows}"), "");
    assert_eq!(column(&folder.json("recommend model --all -n 1"), "user"), json!(ids));
}

#[test]
fn ids_that_look_alike_are_pointed_out() {
    let folder = Folder::new();
    for [first, second] in
        [["Latte", "LATTE"], ["é", "e\u{301}"], ["a b", "a\u{a0}b"], ["12", "12.0"]]
    {
        folder.write("r.csv", format!("user,item,rating\n1.0,{first},1\n2.0,{second},5\n"));
        folder.says("train r.csv -o model", 0, &[first, second, "are two items"]);
    }
    folder.says("recommend model --user 1", 0, &["which has \"1.0\""]);
}

#[test]
fn other_encodings_are_named_and_then_read() {
    let folder = Folder::new();
    for (encoding, bytes, text) in
        [("latin-1", &b"Am\xe9lie"[..], "Amélie"), ("cp949", b"\xbf\xb5\xc8\xad", "영화")]
    {
        folder.write("r.csv", [b"user,item,rating\nann,up,1\nbob,", bytes, b",5\n"].concat());
        folder.says("train r.csv -o model", 1, &["line 3", "--encoding"]);
        folder.ok(&format!("train r.csv -o model --encoding {encoding}"));
        assert_eq!(folder.json("recommend model --user ann")[0]["item"], text);
    }
}

#[test]
fn ratings_can_come_through_a_pipe() {
    let folder = Folder::trained(RATINGS, "");
    let file = std::fs::File::open(folder.path("ratings.csv")).unwrap();
    assert!(folder.command("train - -o piped").stdin(file).output().unwrap().status.success());
    assert!(folder.read("piped") == folder.read("model"));
}

proptest! {
    #![proptest_config(seeded_cases(100))]

    #[test]
    fn any_names_in_any_dialect_come_back(
        users in prop::collection::btree_set("[a-c0-9é영][a-c0-9 ,;|\"\n]{0,2}[a-c0-9\"]", 1..6),
        rows in prop::collection::vec((any::<prop::sample::Index>(), 0..5u8, -20..20i8), 1..40),
        separator in prop::sample::select(&b",;\t|"[..]),
        crlf in any::<bool>(),
    ) {
        let users = Vec::from_iter(users);
        let terminator = if crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') };
        let mut file = csv::WriterBuilder::new().delimiter(separator).terminator(terminator).from_writer(Vec::new());
        file.write_record(["user", "item", "rating"]).unwrap();
        let mut latest = std::collections::BTreeMap::new();
        for (user, item, halves) in rows {
            let (user, value) = (user.get(&users), f32::from(halves) / 2.0);
            file.write_record([user, &item.to_string(), &value.to_string()]).unwrap();
            latest.insert((user.clone(), item.to_string()), value);
        }
        let bytes = model_of(file.into_inner().unwrap(), "");

        let mut aligned = picorec::image::Aligned([0; 4096]);
        aligned.0[..bytes.len()].copy_from_slice(&bytes);
        let model = picorec::image::open(&aligned.0).unwrap();
        let stored = (0..model.by_user.row_count()).flat_map(|user| model.by_user.row(user).iter().map(move |entry| {
            let names = (model.user_names.get(user), model.item_names.get(entry.index as usize));
            ((names.0.unwrap().to_string(), names.1.unwrap().to_string()), entry.value)
        }));
        prop_assert_eq!(stored.collect::<std::collections::BTreeMap<_, _>>(), latest);
    }
}
