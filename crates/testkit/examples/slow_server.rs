//! A scripted upstream for benchmarks, which takes 100 to 500 ms a call and sometimes fails. It prints its address.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Duration;

use thoughtloom_testkit::{Response, Script, Server};

fn main() {
    let server = Server::start(|request| {
        let luck = BuildHasherDefault::<DefaultHasher>::new().hash_one(request.number);
        let response = match luck % 1000 {
            0..40 => Response::error(503, "overloaded", "try again"),
            40..50 => Response::error(429, "rate_limit_exceeded", "slow down"),
            50..60 => Response::completion(r#"{"cut": "#),
            60..62 => Response::error(402, "insufficient_quota", "out of credit"),
            _ => Response::following(Script::SIMPLE, request),
        };
        response.after(Duration::from_millis(100 + (luck >> 32) % 400))
    });
    println!("{}", server.url());
    loop {
        std::thread::park();
    }
}
