//! The locks by which processes count the instances of the digest and cipher TAs.

use std::fs;

use gp_transport::limits;
use teasel_conformance::tee;

use crate::child::{become_user, in_child};
use crate::{check_cipher, check_digest, turn};

const NOBODY: u32 = 65534;

/// How many of the first bytes of any file are locked; nothing else on the board locks those.
fn locked_bytes() -> usize {
    let length = |line: &str| {
        let mut bounds = line.rsplit(' ').map(|word| word.parse::<usize>().ok());
        let (last, first) = (bounds.next()??, bounds.next()??);
        (last < limits::INSTANCES).then_some(last + 1 - first)
    };
    let locks = fs::read_to_string("/proc/locks").unwrap();
    locks.lines().filter_map(length).sum()
}

#[test]
fn closing_one_connection_leaves_the_locks_of_another() {
    let (_turn, first, second) = (turn(), tee(), tee());
    check_digest(&first, b"text").unwrap();
    check_cipher(&first, b"text").unwrap();
    check_digest(&second, b"text").unwrap();
    assert_eq!(locked_bytes(), 3);
    drop(second);
    assert_eq!(locked_bytes(), 2);
    first.close();
    assert_eq!(locked_bytes(), 0);
}

#[test]
fn children_that_share_a_context_have_a_lock_each_and_leave_none_to_pile_up() {
    let (_turn, tee) = (turn(), tee());
    tee.connect().unwrap();
    in_child(|| {
        become_user(NOBODY, &[]);
        check_digest(&tee, b"text").unwrap();
        for _ in 0..3 {
            in_child(|| {
                check_digest(&tee, b"text").unwrap();
                assert_eq!(locked_bytes(), 2);
            });
        }
    });
    assert_eq!(locked_bytes(), 0);
}
