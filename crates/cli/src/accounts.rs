//! Users and groups, by name or number.

use std::collections::HashMap;

use clap::Args;
use gp_transport::Ownership;
use nix::unistd::{Group, User};

#[derive(Args)]
pub struct Access {
    /// Who may use, list and delete it. Only root may name another user [default: you]
    #[arg(long, value_name = "USER", value_parser = user)]
    pub owner: Option<u32>,
    /// A group whose members may also use and list it [default: none]
    #[arg(long, value_parser = group)]
    pub group: Option<u32>,
}

impl Access {
    /// `None` if neither option was given.
    pub fn ownership(&self) -> Option<Ownership> {
        (self.owner.is_some() || self.group.is_some()).then(|| Ownership {
            owner: self
                .owner
                .unwrap_or_else(|| nix::unistd::geteuid().as_raw()),
            group: self.group,
        })
    }
}

/// Looks up each owner and group of a listing once.
#[derive(Default)]
pub struct Names(HashMap<(u32, Option<u32>), [String; 2]>);

impl Names {
    pub fn of(&mut self, Ownership { owner, group }: Ownership) -> [String; 2] {
        let look_up = || {
            let user = User::from_uid(owner.into()).ok().flatten();
            let user = user.map_or_else(|| owner.to_string(), |user| user.name);
            [user, group.map_or_else(|| "-".into(), group_name)]
        };
        self.0.entry((owner, group)).or_insert_with(look_up).clone()
    }
}

pub fn group_name(gid: u32) -> String {
    let group = Group::from_gid(gid.into()).ok().flatten();
    group.map_or_else(|| gid.to_string(), |group| group.name)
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
