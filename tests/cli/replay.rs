//! A log played through the device's code.

use serde_json::{Value, json};

use crate::support::{Folder, column, numbers};

/// Three people, each with one drink in the morning and another in the evening, latest first.
fn habits(time: impl Fn(u32, u32) -> String) -> String {
    let visits = (0..12 * 6)
        .rev()
        .map(|visit| (1 + visit / 6, [7, 8, 9, 19, 20, 21][visit as usize % 6], visit % 6));
    visits.fold("user,item,time\n".into(), |text, (day, hour, kind)| {
        text + &format!("{},drink {kind},{}\n", kind % 3, time(day, hour))
    })
}

fn replay(log: &str, flags: &str) -> Value {
    Folder::new().write("log", log).json(&format!("replay log {flags}"))["methods"].clone()
}

#[test]
fn every_spelling_of_the_times_gives_one_result_in_which_the_time_of_day_wins() {
    let expected =
        replay(&habits(|day, hour| (1_709_164_800 + day * 86_400 + hour * 3600).to_string()), "");
    assert_eq!(column(&expected, "name"), json!(["picorec", "popularity", "frequency", "recency"]));
    let hits = numbers(&column(&expected, "hit_at_1"));
    assert!(hits[0] > 0.85 && hits[1..].iter().all(|&other| other < 0.5), "{expected}");
    type Spelling = fn(u32, u32) -> String;
    let spellings: [(Spelling, &str); 7] = [
        (|day, hour| format!("2024-03-{day:02}T{hour:02}:00:00+09:00"), ""),
        (|day, hour| format!("2024/3/{day} {hour}:00"), ""),
        (|day, hour| format!("202403{day:02}{hour:02}0000"), ""),
        (|day, hour| format!("{:.6}", f64::from(45_351 + day) + f64::from(hour) / 24.0), ""),
        (|day, hour| format!("{day}.3.2024 {hour}:00:00"), ""),
        (
            |day, hour| {
                format!("3/{day}/2024 {}:00 {}", hour % 12, ["AM", "PM"][hour as usize / 12])
            },
            "--date-order mdy",
        ),
        (|day, hour| format!("{}/03/2024 {hour}:00", day + 10), ""),
    ];
    for (spelling, flags) in spellings {
        assert_eq!(replay(&habits(spelling), flags), expected, "{}", spelling(1, 19));
    }
    let apart = habits(|day, hour| format!("2024-03-{day:02},{hour}:00"))
        .replace("item,time", "item,date,time");
    assert_eq!(replay(&apart, ""), expected);
    let folder = Folder::new();
    folder.write("log", "user,item,signup_date,order_date\na,x,2020-01-01,2024-01-01\n").says(
        "replay log",
        1,
        &["--time"],
    );
    folder.write("log", habits(|day, hour| format!("3/{day}/2024 {hour}:00"))).says(
        "replay log",
        1,
        &["could be swapped", "--date-order"],
    );
    folder.write("log", "user,item,time\na,x,2024-01-01\na,y,soon\n").says(
        "replay log",
        1,
        &["line 3"],
    );
}

#[test]
fn each_event_is_guessed_before_it_is_learned_and_a_loss_is_said() {
    let fresh = String::from_iter((0..50).map(|event| format!("ann,thing {}\n", 999 - event)));
    assert!(numbers(&column(&replay(&fresh, ""), "hit_at_1")).iter().all(|&hits| hits < 0.03));

    let runs = String::from_iter((0..40).map(|event| format!("ann,thing {}\n", 9 - event / 10)));
    let folder = Folder::new();
    folder.write("log", &runs).says("replay log", 0, &["loses to recency at hit@1"]);
    assert_eq!(folder.json("replay log")["methods"][3]["hit_at_1"], 0.9);
}
