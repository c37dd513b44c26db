//! Statements of a fixed shape, for what is deterministic only when it is used with care.

use super::Generator;
use super::types::{INT, Kind, Type};

impl Generator {
    pub fn slice_statement(&mut self) -> Option<String> {
        let path = self.path(1, |path| path.is_assignable && matches!(*path.ty, Kind::Slice(_)))?;
        let (Kind::Slice(of), s, ty) = (&*path.ty, &path.text, &path.ty) else { return None };
        let (element, other) = (self.operand(of, 1), self.expression(ty, 1));
        Some(match self.rng.usize(..7) {
            0 => go!("mix(uint64(copy({s}, {other})))"),
            // Go 1.26.3 fails to compile some literals directly inside `clear`.
            1 => go!("{{ s := {other}; clear(s) }}"),
            2 => go!(
                "{{ var s {ty}; for range {} {{ s = append(s, {element}) }}; {s} = tight(s) }}",
                self.pick(&[1, 3, 9, 20])
            ),
            3 => go!("for i := 1; i < len({s}); i++ {{ {s}[i-1], {s}[i] = {s}[i], {s}[i-1] }}"),
            _ => {
                let more = self.pick(&[go!("{element}, {element}"), element, other + "..."]);
                go!(
                    "if s := {s}; len(s) < 20 {{ t := append(s, {more}); if len(t) > cap(s) {{ t = tight(t) }}; {s} = t }}"
                )
            }
        })
    }

    pub fn map_statement(&mut self) -> Option<String> {
        let path = self.path(1, |path| matches!(*path.ty, Kind::Map(..)))?;
        let Kind::Map(key, value) = &*path.ty else { return None };
        Some(go!("{{ m := {}; {} }}", path.text, self.map_operation(key, value)))
    }

    /// Of the map `m`.
    fn map_operation(&mut self, key: &Type, value: &Type) -> String {
        let count = self.pick(&[3, 8, 9, 17, 60, 300]).min(1200 / (key.weight() + value.weight()));
        let (k, e, nth) = (self.hash(key, "k"), self.hash(value, "e"), self.made(key, "i"));
        match self.rng.usize(..10) {
            0 => go!("delete(m, {})", self.map_key(key, 1)),
            1 => go!("e, ok := m[{}]; mix({e} + hashBool(ok))", self.map_key(key, 1)),
            2 => go!("for i := range {count} {{ if i%3 != 0 {{ delete(m, {nth}) }} }}"),
            3 => go!("for k, e := range m {{ if join({k}, {e})>>63 == 0 {{ delete(m, k) }} }}"),
            4 => go!(
                "for k, e := range m {{ if k == k {{ m[k] = {} }} }}",
                self.made(value, &go!("int({k} + {e})"))
            ),
            5 => go!(
                "old := map[{key}]bool{{}}; for k := range m {{ old[k] = len(m) < 100 }}; var sum uint64\n\
                 for k := range m {{ if old[k] {{ sum += {k}; i := int({k} * 31); m[{nth}] = {} }} }}; mix(sum)",
                self.made(value, "i&0")
            ),
            6 if self.rng.bool() => "clear(m)".into(),
            6 | 7 => go!("m[{}] = {}", self.map_key(key, 1), self.operand(value, 1)),
            _ => go!(
                "for i := range {count} {{ if len(m) < 400 {{ m[{nth}] = {} }} }}",
                self.made(value, "i+1")
            ),
        }
    }

    pub fn template(&mut self) -> Option<String> {
        let ty = self.part();
        Some(match self.rng.usize(..9) {
            0 | 1 => self.concurrency(&ty),
            2 | 3 => self.fault(&ty),
            4 | 5 => {
                let key = self.key();
                let map = Type::from(Kind::Map(key.clone(), ty.clone()));
                let steps: String =
                    (0..4).map(|_| go!("{{ {} }}\n", self.map_operation(&key, &ty))).collect();
                go!("{{ m := {map}{{}}\n{steps}mix({}) }}", self.hash(&map, "m"))
            }
            6 => self.sparse_array(),
            7 => go!(
                "{{ var all []func() uint64\n\
                 for i := 0; i < 4; i++ {{ e := {}; all = append(all, func() uint64 {{ i++; return {} + uint64(i) }}) }}\n\
                 for _, f := range all {{ mix(f() + f()) }} }}",
                self.made(&ty, "i"),
                self.hash(&ty, "e")
            ),
            _ => go!(
                "{{ var last *{ty}; for i := range 3 {{ e := {}; if last != nil {{ mix({}) }}; last = &e }} }}",
                self.made(&ty, "i"),
                self.hash(&ty, "*last")
            ),
        })
    }

    /// A large local of which little is used, after a call that left other values in its place.
    fn sparse_array(&mut self) -> String {
        let (count, ty) =
            self.pick(&[(2048, "int"), (2500, "int"), (17001, "uint8"), (5000, "int32")]);
        let mut steps = String::new();
        for _ in 0..4 {
            let (i, j) = (go!("uint({})%{count}", self.int(1)), self.rng.usize(..count));
            let (short, step) = (self.rng.usize(1..8), self.pick(&[1, 67, 900]));
            steps += &self.pick(&[
                go!("a[{i}] += {ty}(n)\n"),
                go!("a[{j}] = a[{i}] + 1\n"),
                go!("mix(uint64(a[{i}] + a[{j}] + a[{count}-1]))\n"),
                go!("for i := range {short} {{ a[(i*{step}+{j})%{count}]++; mix(uint64(a[i*{step}%{count}])) }}\n"),
                go!("for i := {j}; i < {count}; i += {step} {{ n += int(a[i]) }}\n"),
                go!("n += int(hidden(a[{j}:])[0])\n"),
                go!("if n&1 == 0 {{ a = [{count}]{ty}{{{j}: 1}} }}\n"),
            ]);
        }
        go!(
            "for n := range 2 {{ descend(400, new([3]int), func() {{}}); hidden(func() {{ var a [{count}]{ty}\n{steps}mix(uint64(n) + uint64(a[n&1023])) }})() }}"
        )
    }

    /// One operation that may fail, whose message counts.
    fn fault(&mut self, ty: &Type) -> String {
        let (int, slice) = (Type::from(INT), Type::from(Kind::Slice(ty.clone())));
        let operation = self.pick(&[
            "_ = s[i]",
            "_ = s[uint8(i)]",
            "n = len(s[i:j])",
            "n = cap(s[:i:j])",
            "n = len(word[i:j])",
            "n = int(word[i])",
            "n = i / j",
            "n = i << j",
            "n = len(make([]int, i, 6))",
            "_ = [3]E(s)",
            "n = any(s[0]).(int)",
            "n = len(map[any]int{s[0]: 1})",
            "n = *pick(i > j, nil, &j)",
            "for ; i <= j; i++ { _ = s[i]; mix(7) }",
            "for ; j >= i; j-- { _ = s[j]; mix(8) }",
            "if i <= len(s) { _ = s[i] }",
            "if i >= 0 && i < len(s) { _ = s[i+1] }",
            "if uint(j) < uint(len(s)) { _ = s[j-1] }",
            "for k := range s { _ = s[k+i&1]; mix(9) }",
        ]);
        let [i, j] = [(); 2].map(|()| go!("{}&7 - 1", self.expression(&int, 1)));
        let operation = operation.replace('E', &ty.to_string());
        go!(
            "{{ s, i, j := {}, {i}, {j}; tryExactly(func() {{ n := len(s) + i + j; {operation}; mix(uint64(n)) }}) }}",
            self.made(&slice, "number")
        )
    }

    fn concurrency(&mut self, ty: &Type) -> String {
        let (made, hash) = (self.made(ty, "i"), self.hash(ty, "e"));
        let (room, count) = (self.pick(&[0, 1, 5]), self.pick(&[2, 5]));
        let body = match self.rng.usize(..4) {
            0 => go!(
                "c := make(chan {ty}, {room}); go func() {{ defer close(c); for i := range {count} {{ c <- {made} }} }}()\n\
                 for e := range c {{ sum = join(sum, {hash}) }}"
            ),
            1 => go!("c, d := make(chan {ty}, {room}), make(chan int)\n\
                 go func() {{ together({count}, func(i int) {{ select {{ case c <- {made}: case d <- i: }} }}); close(c) }}()\n\
                 for c := c; c != nil; {{ select {{\n\
                 case e, ok := <-c: if ok {{ sum += {hash} }} else {{ c = nil }}\n\
                 case i := <-d: e := {made}; sum += {hash} }} }}"),
            2 => go!(
                "var lock sync.{}; m := map[int]{ty}{{}}\n\
                 together({count}, func(i int) {{ e := {made}; runtime.Gosched(); lock.Lock(); defer lock.Unlock(); m[i] = e }})\n\
                 for _, e := range m {{ sum += {hash} }}",
                self.pick(&["Mutex", "RWMutex"])
            ),
            _ => go!(
                "c := make(chan {ty}, {room}); for i := range 3 {{ select {{ case c <- {made}: default: sum++ }} }}\n\
                 close(c); for range 3 {{ e := <-c; sum = join(sum, {hash}) }}"
            ),
        };
        go!("{{ var sum uint64; {body}; mix(sum) }}")
    }
}
