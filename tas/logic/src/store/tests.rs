use alloc::collections::BTreeMap;
use alloc::format;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use super::*;

const OWNER: Ownership = Ownership {
    owner: 7,
    group: None,
};

/// Objects in memory, which fail as OP-TEE's do.
#[derive(Clone, Default)]
struct Memory {
    /// `None` is a corrupt object, which is deleted when it is found.
    objects: RefCell<BTreeMap<Vec<u8>, Option<Vec<u8>>>>,
    writes_until_cut: Cell<Option<usize>>,
    reads: Cell<usize>,
}

impl Disk for Memory {
    fn read(&self, id: &[u8], spare: usize) -> Result<Option<Bytes>> {
        self.reads.update(|reads| reads + 1);
        let mut objects = self.objects.borrow_mut();
        match objects.get(id) {
            None => Ok(None),
            Some(Some(content)) => Ok(Some(
                [content.clone(), alloc::vec![0; spare]].concat().into(),
            )),
            Some(None) => {
                objects.remove(id);
                Err(Fault::StoreDamaged)
            }
        }
    }

    fn write(&self, id: &[u8], content: &[u8]) -> Result<()> {
        if self.writes_until_cut.get() == Some(0) {
            return Err(Fault::StoreFull);
        }
        self.writes_until_cut
            .update(|left| left.map(|left| left - 1));
        self.objects
            .borrow_mut()
            .insert(id.into(), Some(content.into()));
        Ok(())
    }

    fn hold(&self, _: &[u8]) -> impl Sized {}
}

impl Memory {
    fn with(names: &[&str]) -> Memory {
        let (disk, mut store) = (Memory::default(), restarted());
        for name in names {
            put(&mut store, &disk, name, name.as_bytes()).unwrap();
        }
        disk
    }

    fn corrupt(&self, id: &[u8]) {
        self.objects.borrow_mut().insert(id.into(), None).unwrap();
    }
}

fn restarted() -> Store<()> {
    Store::new(1000)
}

fn put(store: &mut Store<()>, disk: &Memory, name: &str, value: &[u8]) -> Result<()> {
    store.put(disk, Name::new(name)?, OWNER, (), value)
}

fn get(store: &mut Store<()>, disk: &Memory, name: &str) -> Result<Vec<u8>> {
    let name = Name::new(name)?;
    Ok(store
        .fetch(disk, Fault::NotFound, |entry| entry.is_named(name))?
        .body
        .to_vec())
}

fn remove(store: &mut Store<()>, disk: &Memory, name: &str) -> Result<()> {
    store.remove(disk, Name::new(name)?, |_| Ok(()))
}

fn report(store: &mut Store<()>, disk: &Memory) -> Result<(u32, u32)> {
    store
        .check(disk)
        .map(|report| (report.entries, report.damaged))
}

#[test]
fn the_stored_bytes_are_those_of_version_1() {
    let disk = Memory::with(&["ab"]);
    restarted().write_single(&disk, Single(1), &300u16).unwrap();
    let objects = disk.objects.into_inner();
    let objects: Vec<_> = objects
        .iter()
        .map(|(id, content)| (&id[..], content.as_deref().unwrap()))
        .collect();
    let expected: [(&[u8], &[u8]); 3] = [
        (b"catalog", b"\x01\x01\x02"),
        (b"shard-00", b"\x01\0\0\0\0\x02ab\0\x07\0\x02ab"),
        (b"single-1", b"\x01\xac\x02"),
    ];
    assert_eq!(objects, expected);
}

#[test]
fn a_shard_is_of_version_2_only_while_a_record_has_tags() {
    let (disk, mut store) = (Memory::with(&["ab"]), restarted());
    let (name, tags) = (Name::new("ab").unwrap(), Tags(b"\x01\0\x01x"));
    let shard = || disk.read(b"shard-00", 0).unwrap().unwrap().to_vec();
    store
        .put_tagged(&disk, name, OWNER, (), tags, b"c")
        .unwrap();
    assert_eq!(
        shard(),
        b"\x02\0\0\0\x01\0\x04\x01\0\x01x\x02ab\0\x07\0\x01c"
    );
    assert_eq!(restarted().find(&disk, name).unwrap().unwrap().tags(), tags);
    put(&mut store, &disk, "ab", b"c").unwrap();
    assert_eq!(shard(), b"\x01\0\0\0\x02\x02ab\0\x07\0\x01c");

    let later = b"\x02\0\0\0\x03\0\x01\x7f\x02ab\0\x07\0\x01c";
    disk.write(b"shard-00", later).unwrap();
    assert_eq!(get(&mut restarted(), &disk, "ab"), Err(Fault::StoreVersion));
}

#[test]
fn held_to_its_cache_it_leaves_the_disk_alone() {
    let (disk, mut store) = (Memory::with(&["warm", "cold"]), restarted());
    store.cache_only = true;
    assert_eq!(get(&mut store, &disk, "warm"), Err(Fault::NotCached));
    store.cache_only = false;
    get(&mut store, &disk, "warm").unwrap();

    store.cache_only = true;
    let before = disk.clone();
    assert_eq!(get(&mut store, &disk, "warm").unwrap(), b"warm");
    assert_eq!(get(&mut store, &disk, "absent"), Err(Fault::NotFound));
    let refusals = [
        get(&mut store, &disk, "cold").err(),
        put(&mut store, &disk, "new", b"").err(),
        remove(&mut store, &disk, "warm").err(),
        report(&mut store, &disk).err(),
        store.read_single(&disk, Single(1)).err(),
        store.write_single(&disk, Single(1), &0u8).err(),
    ];
    assert_eq!(refusals, [Some(Fault::NotCached); 6]);
    assert_eq!((disk.reads, disk.objects), (before.reads, before.objects));
}

#[test]
fn many_records_share_few_objects_and_survive_a_restart() {
    let names: Vec<_> = (0..1000).map(|number| format!("n{number}")).collect();
    let disk = Memory::with(&names.iter().map(|name| &name[..]).collect::<Vec<_>>());
    assert_eq!(disk.objects.borrow().len(), 17);
    let mut store = restarted();
    for name in names.iter().step_by(2) {
        remove(&mut store, &disk, name).unwrap();
    }
    let mut store = restarted();
    for (number, name) in names.iter().enumerate() {
        let expected = if number % 2 == 1 {
            Ok(name.clone().into())
        } else {
            Err(Fault::NotFound)
        };
        assert_eq!(get(&mut store, &disk, name), expected);
    }
}

#[test]
fn the_cache_is_written_through_and_drops_the_record_used_longest_ago() {
    let (disk, mut store) = (Memory::default(), restarted());
    let reads_for = |store: &mut Store<()>, name, byte| {
        disk.reads.set(0);
        assert_eq!(get(store, &disk, name), Ok([byte; 300].into()));
        disk.reads.get()
    };
    for (name, byte) in [("a", 0), ("a", 1), ("b", 2)] {
        put(&mut store, &disk, name, &[byte; 300]).unwrap();
    }
    assert_eq!(reads_for(&mut store, "a", 1), 0);
    put(&mut store, &disk, "c", &[3; 300]).unwrap();
    assert_eq!(reads_for(&mut store, "a", 1), 0);
    assert_eq!(reads_for(&mut store, "b", 2), 1);
}

#[test]
fn a_damaged_shard_costs_its_own_record_and_is_never_forgotten() {
    let disk = Memory::with(&["a", "b", "c"]);
    disk.corrupt(b"shard-02");
    for fresh in ["d", "e"] {
        let mut store = restarted();
        assert_eq!(get(&mut store, &disk, "c"), Err(Fault::StoreDamaged));
        assert_eq!(get(&mut store, &disk, "b"), Ok(b"b".into()));
        put(&mut store, &disk, fresh, b"new").unwrap();
    }
    assert_eq!(report(&mut restarted(), &disk), Ok((4, 1)));
}

#[test]
fn a_name_that_is_used_again_while_its_shard_is_missing_loses_neither_record() {
    let disk = Memory::with(&["a", "b"]);
    let shard = disk.objects.borrow_mut().remove_entry(&b"shard-00"[..]);
    put(&mut restarted(), &disk, "a", b"newer").unwrap();
    disk.objects.borrow_mut().extend(shard);

    // Enough to rewrite every shard.
    let mut store = restarted();
    for number in 0..40 {
        put(&mut store, &disk, &format!("n{number}"), b"other").unwrap();
    }
    assert_eq!(get(&mut store, &disk, "a"), Ok(b"newer".into()));
    remove(&mut store, &disk, "a").unwrap();
    assert_eq!(get(&mut store, &disk, "a"), Ok(b"a".into()));
}

#[test]
fn a_lost_catalog_costs_nothing() {
    let disk = Memory::with(&["a", "b"]);
    disk.corrupt(b"catalog");
    put(&mut restarted(), &disk, "c", b"c").unwrap();
    assert_eq!(report(&mut restarted(), &disk), Ok((3, 0)));
    assert_eq!(
        disk.objects.borrow()[&b"catalog"[..]],
        Some([1, 3, 0].into())
    );
}

#[test]
fn a_store_that_vanishes_is_not_started_afresh() {
    let (disk, mut store) = (Memory::with(&["a"]), restarted());
    assert_eq!(report(&mut store, &disk), Ok((1, 0)));
    let backup = disk.objects.take();
    for _ in 0..2 {
        assert_eq!(put(&mut store, &disk, "b", b"b"), Err(Fault::StoreDamaged));
        assert_eq!(
            store.write_single(&disk, Single(0), &1u8),
            Err(Fault::StoreDamaged)
        );
    }
    assert!(disk.objects.replace(backup).is_empty());
    assert_eq!(get(&mut store, &disk, "a"), Ok(b"a".into()));
}

#[test]
fn a_store_restored_under_a_running_ta_is_read_again_before_any_write() {
    let (disk, mut store) = (Memory::with(&["a"]), restarted());
    let backup = disk.clone();
    remove(&mut store, &disk, "a").unwrap();
    let fault = put(&mut store, &backup, "b", b"b").unwrap_err();
    assert!(store.prepare_retry(fault));
    put(&mut store, &backup, "b", b"b").unwrap();
    assert_eq!(report(&mut store, &backup), Ok((2, 0)));
}

#[test]
fn a_lost_single_is_not_taken_for_a_new_one() {
    let disk = Memory::default();
    let read = || {
        restarted()
            .read_single(&disk, Single(0))?
            .map(|value| value.decode::<u8>())
            .transpose()
    };
    assert_eq!(read(), Ok(None));
    restarted().write_single(&disk, Single(0), &9u8).unwrap();
    assert_eq!(read(), Ok(Some(9)));
    disk.corrupt(b"single-0");
    assert_eq!([read(), read()], [Err(Fault::StoreDamaged); 2]);
    assert_eq!(report(&mut restarted(), &disk), Ok((0, 1)));
}

#[test]
fn a_later_format_is_refused_and_left_alone() {
    for id in [&b"catalog"[..], b"shard-00"] {
        let disk = Memory::with(&["a"]);
        disk.objects
            .borrow_mut()
            .get_mut(id)
            .unwrap()
            .as_mut()
            .unwrap()[0] = 3;
        let before = disk.objects.clone();
        assert_eq!(
            put(&mut restarted(), &disk, "b", b"b"),
            Err(Fault::StoreVersion)
        );
        assert!(disk.objects == before);
    }
}

#[test]
fn a_record_whose_shard_was_never_listed_is_found() {
    let disk = Memory::with(&["a"]);
    disk.writes_until_cut.set(Some(1));
    put(&mut restarted(), &disk, "b", b"b").unwrap();
    assert_eq!(get(&mut restarted(), &disk, "b"), Ok(b"b".into()));
}

#[test]
fn a_move_between_shards_is_atomic_wherever_it_is_cut() {
    // Records 0 and 16 share the first shard, and only one of them has room to grow there.
    let names: Vec<_> = (0..17).map(|number| format!("n{number:02}")).collect();
    let start = Memory::with(&names.iter().map(|name| &name[..]).collect::<Vec<_>>());
    let large = alloc::vec![5; MAX_SHARD_LEN * 2 / 3];
    put(&mut restarted(), &start, "n00", &large).unwrap();
    for writes in 0..=3 {
        let disk = start.clone();
        disk.writes_until_cut.set(Some(writes));
        let acknowledged = put(&mut restarted(), &disk, "n16", &large).is_ok();
        disk.writes_until_cut.set(None);
        assert_eq!(acknowledged, writes > 0);

        let mut store = restarted();
        let expected: &[u8] = if acknowledged { &large } else { b"n16" };
        assert!(get(&mut store, &disk, "n16").unwrap() == expected);
        remove(&mut store, &disk, "n16").unwrap();
        assert_eq!(get(&mut restarted(), &disk, "n16"), Err(Fault::NotFound));
        assert!(
            disk.objects
                .borrow()
                .values()
                .flatten()
                .all(|object| object.len() <= MAX_SHARD_LEN)
        );
    }
}
