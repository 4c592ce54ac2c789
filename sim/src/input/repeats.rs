//! Puts ratings in order, and settles pairs that come more than once.

use picorec::{Rating, UserId};

/// A stable sort by user, then item, with no second copy of the ratings.
pub fn sort(ratings: &mut [Rating], users: usize) {
    if !ratings.is_sorted_by_key(|rating| rating.user) {
        group_by_user(ratings, users);
    }
    for own in ratings.chunk_by_mut(|first, second| first.user == second.user) {
        own.sort_by_key(|rating| rating.item);
    }
}

fn group_by_user(ratings: &mut [Rating], users: usize) {
    let mut next = vec![0u32; users + 1];
    for rating in &*ratings {
        next[rating.user.index() + 1] += 1;
    }
    for user in 0..users {
        next[user + 1] += next[user];
    }
    // For now each rating's user field holds where the rating belongs.
    for rating in &mut *ratings {
        let place = &mut next[rating.user.index()];
        (rating.user, *place) = (UserId(*place), *place + 1);
    }
    // Following many cycles of the permutation at once lets their cache misses overlap.
    const AT_ONCE: usize = 256;
    let mut open = Vec::with_capacity(AT_ONCE);
    let mut unvisited = 0..ratings.len();
    loop {
        open.extend(unvisited.by_ref().take(AT_ONCE - open.len()));
        if open.is_empty() {
            break;
        }
        open.retain(|&position| {
            let place = ratings[position].user.index();
            ratings.swap(position, place);
            place != position
        });
    }
    let mut start = 0;
    for (user, &end) in (0..).zip(&next[..users]) {
        ratings[start..end as usize].iter_mut().for_each(|rating| rating.user = UserId(user));
        start = end as usize;
    }
}

/// Leaves one rating to a pair: the sum or the last. Returns the pairs whose values disagreed.
pub fn merge(ratings: &mut Vec<Rating>, sum: bool, list_disputes: bool) -> Vec<usize> {
    let (mut kept, mut start, mut disputed) = (0, 0, Vec::new());
    while let Some(same) =
        ratings[start..].chunk_by(|first, second| first.key() == second.key()).next()
    {
        let mut merged = same[same.len() - 1];
        if sum {
            merged.value = same.iter().map(|rating| f64::from(rating.value)).sum::<f64>() as f32;
        } else if list_disputes && same.iter().any(|rating| rating.value != merged.value) {
            disputed.push(kept);
        }
        start += same.len();
        ratings[kept] = merged;
        kept += 1;
    }
    ratings.truncate(kept);
    disputed
}
