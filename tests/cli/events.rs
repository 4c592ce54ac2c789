//! Logs of clicks, plays and purchases.

use crate::support::{Folder, ids, plays};

#[test]
fn a_log_gets_implicit_whose_printed_settings_give_a_like_model() {
    let folder = Folder::new();
    let [_, notes] = folder.write("log.csv", plays(150, 60)).run("train log.csv -o model", 0);
    assert!(notes.contains("on a holdout") && folder.json("inspect model")["algo"] == "implicit");
    let flags = notes.split("implicit: ").nth(1).unwrap().split(',').next().unwrap();
    assert_eq!(folder.ok(&format!("train log.csv -o again {flags}")), "");
    for model in ["model", "again"] {
        let lists = folder.json(&format!("recommend {model} --all -n 3"));
        let suited = ids(&lists, "user")
            .into_iter()
            .zip(ids(&lists, "item"))
            .filter(|(user, item)| user % 2 == item % 2);
        assert!(suited.count() > 150 * 3 * 9 / 10);
    }
    assert_eq!(folder.json("recommend model --user nobody")[0]["source"], "popularity");
}

#[test]
fn a_handful_of_events_is_enough_to_go_by() {
    let folder = Folder::trained(
        "user,item\na,tea\na,scone\nb,tea\nb,scone\nc,tea\nd,beer\nd,nuts\ne,beer\ne,nuts\nf,beer\n",
        "",
    );
    for (user, item) in [("c", "scone"), ("f", "nuts")] {
        assert_eq!(folder.json(&format!("recommend model --user {user}"))[0]["item"], item);
    }
}

#[test]
fn a_dislike_pushes_its_kind_down() {
    let folder = Folder::trained(&plays(100, 60), "");
    let best = |history: &str| {
        ids(
            &folder
                .write("h", format!("item,count\n{history}"))
                .json("recommend model --history h -n 1"),
            "item",
        )[0]
    };
    assert_eq!(best("1,1\n2,1\n3,1\n4,1\n6,-9\n8,-9\n10,-9\n") % 2, 1);
    assert_eq!(best("1,1\n2,1\n3,1\n4,1\n5,-9\n7,-9\n9,-9\n") % 2, 0);
}

#[test]
fn an_item_that_nobody_chose_still_completes_a_list() {
    let folder = Folder::trained("user,item,clicks\na,1,1\nb,1,1\nb,2,1\nb,3,0\n", "");
    assert_eq!(ids(&folder.json("recommend model --user a"), "item"), [2, 3]);
}

#[test]
fn money_is_no_rating_and_a_spreadsheets_flags_are_events() {
    let expected = Folder::trained("user,item\na,tea\na,tv\nb,tea\n", "").read("model");
    for log in [
        "user,item,price\na,tea,2.5\na,tv,499\nb,tea,2.5\n",
        "user,item,value,qty\na,tea,2.5,1\na,tv,499,1\nb,tea,2.5,1\n",
        "user,item,clicked\na,tea,TRUE\na,tv,yes\nb,tea,1\nb,tea,FALSE\n",
    ] {
        assert!(Folder::trained(log, "").read("model") == expected, "{log}");
    }
}

#[test]
fn one_star_is_a_dislike_to_a_model_of_events() {
    let list = Folder::trained(&plays(100, 60), "")
        .write("h", "item,rating\n1,1\n3,1\n5,2\n2,4\n")
        .json("recommend model --history h -n 3");
    assert!(ids(&list, "item").iter().all(|item| item % 2 == 0), "{list}");
}
