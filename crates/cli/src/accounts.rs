//! Users and groups, by name or number.

use std::collections::HashMap;
use std::ffi::CString;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use clap::Args;
use gp_transport::{Ownership, Tee};
use nix::unistd::{Gid, Group, User, getegid, geteuid, getgrouplist, getgroups};

use crate::values;

#[derive(Args)]
pub struct Access {
    /// Who may use, list and delete it. Only root may name another user [default: you]
    #[arg(long, value_name = "USER", value_parser = user)]
    pub owner: Option<u32>,
    /// A group whose members may also use and list it [default: none]
    #[arg(long, value_parser = group)]
    pub group: Option<u32>,
    /// A TA of your own that alone can read or use it, while root may list and delete it. Needs root
    #[arg(long, value_name = "UUID", value_parser = values::uuid, conflicts_with_all = ["owner", "group"])]
    pub owner_ta: Option<u128>,
}

impl Access {
    /// `None` if neither option was given.
    pub fn ownership(&self) -> Option<Ownership> {
        (self.owner.is_some() || self.group.is_some()).then(|| Ownership {
            owner: self.owner.unwrap_or_else(|| geteuid().as_raw()),
            group: self.group,
        })
    }
}

/// Looks up each owner and group of a listing once.
#[derive(Default)]
pub struct Names(HashMap<(u32, Option<u32>), [String; 2]>);

impl Names {
    pub fn of(&mut self, Ownership { owner, group }: Ownership, ta: Option<u128>) -> [String; 2] {
        if let Some(uuid) = ta {
            return [format!("ta:{}", values::uuid_text(uuid)), "-".into()];
        }
        let look_up = || {
            [
                user_name(owner),
                group.map_or_else(|| "-".into(), group_name),
            ]
        };
        self.0.entry((owner, group)).or_insert_with(look_up).clone()
    }
}

pub fn group_name(gid: u32) -> String {
    let group = Group::from_gid(gid.into()).ok().flatten();
    group.map_or_else(|| gid.to_string(), |group| group.name)
}

/// Why a user cannot open the TEE, and the remedy.
pub struct ShutOut {
    pub detail: String,
    pub fix: String,
}

/// Judges another user by the mode of the TEE's device, and by the groups that a login gives.
pub fn shut_out(tee: &Tee, uid: u32) -> Option<ShutOut> {
    // A key of our own shows that we can open it, perhaps by a group that only this service has.
    let other = Some(uid).filter(|uid| *uid != geteuid().as_raw())?;
    shut_out_of(&tee.backend().ok()?.device?, other, &login_groups(other))
}

/// This process's user and groups, for a message.
pub fn this_process() -> String {
    let user = user_name(geteuid().as_raw());
    format!("the user {user} (groups: {})", names(own_groups()))
}

/// The groups that this user has been added to and this process lacks, for a message.
pub fn groups_not_in_force() -> String {
    let (own, mut granted) = (own_groups(), login_groups(geteuid().as_raw()));
    granted.retain(|group| !own.contains(group));
    names(granted)
}

fn shut_out_of(device: &Path, uid: u32, groups: &[Gid]) -> Option<ShutOut> {
    const READ_WRITE: u32 = 0o6;
    let node = device.metadata().ok()?;
    let allows = |shift: u32| node.mode() >> shift & READ_WRITE == READ_WRITE;
    let is_member = groups.contains(&node.gid().into());
    let may_open = match (uid == node.uid(), is_member) {
        (true, _) => allows(6),
        (_, true) => allows(3),
        _ => allows(0),
    };
    if may_open || uid == 0 {
        return None;
    }
    let (user, device) = (user_name(uid), device.display());
    let fix = match allows(3) && node.gid() != 0 {
        true => format!("add that user to the group {}", group_name(node.gid())),
        false => format!("give {device} mode 0660 and a group that the user is in, by a udev rule"),
    };
    let detail = format!("the user {user} may not open {device}, and so cannot use the key");
    Some(ShutOut { detail, fix })
}

fn login_groups(uid: u32) -> Vec<Gid> {
    let user = User::from_uid(uid.into()).ok().flatten();
    let groups = user.and_then(|user| getgrouplist(&CString::new(user.name).ok()?, user.gid).ok());
    groups.unwrap_or_default()
}

fn own_groups() -> Vec<Gid> {
    let mut groups = getgroups().unwrap_or_default();
    groups.retain(|group| *group != getegid());
    groups.insert(0, getegid());
    groups
}

fn names(groups: Vec<Gid>) -> String {
    let names: Vec<_> = groups.iter().map(|gid| group_name(gid.as_raw())).collect();
    names.join(", ")
}

fn user_name(uid: u32) -> String {
    let user = User::from_uid(uid.into()).ok().flatten();
    user.map_or_else(|| uid.to_string(), |user| user.name)
}

fn user(text: &str) -> Result<u32, &'static str> {
    let named = User::from_name(text).ok().flatten();
    let uid = named.map(|user| user.uid.as_raw());
    uid.or(text.parse().ok()).ok_or("there is no such user")
}

fn group(text: &str) -> Result<u32, &'static str> {
    let named = Group::from_name(text).ok().flatten();
    let gid = named.map(|group| group.gid.as_raw());
    gid.or(text.parse().ok()).ok_or("there is no such group")
}

#[cfg(test)]
mod tests {
    use std::fs::Permissions;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_user_is_judged_by_the_bits_that_linux_would_apply() {
        let device = tempfile::NamedTempFile::new().unwrap();
        let group = [Gid::from(device.path().metadata().unwrap().gid())];
        let stranger = 54_321;
        for (mode, uid, groups, is_shut_out) in [
            (0o660, stranger, &[][..], true),
            (0o660, stranger, &group, false),
            (0o640, stranger, &group, true),
            (0o606, stranger, &group, true),
            (0o666, stranger, &[], false),
            (0o000, 0, &[], false),
        ] {
            let permissions = Permissions::from_mode(mode);
            device.as_file().set_permissions(permissions).unwrap();
            let problem = shut_out_of(device.path(), uid, groups);
            assert_eq!(problem.is_some(), is_shut_out, "{mode:o} {groups:?}");
        }
    }
}
