// Truth: nearly all CPU is in inlines::main > <inlines::Mixer as inlines::Step>::step >
// inlines::mix::leaf, which is inlined. The argument is the number of rounds.
trait Step {
    fn step(&mut self);
}

struct Mixer(u64);

mod mix {
    #[inline(always)]
    pub fn leaf(mut x: u64) -> u64 {
        for _ in 0..100_000 {
            x = x.wrapping_mul(2862933555777941757) ^ (x >> 7);
        }
        x
    }
}

impl Step for Mixer {
    #[inline(never)]
    fn step(&mut self) {
        self.0 = mix::leaf(self.0);
    }
}

fn main() {
    let rounds: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut mixer = Mixer(rounds);
    for _ in 0..rounds {
        mixer.step();
    }
    println!("{}", mixer.0);
}
