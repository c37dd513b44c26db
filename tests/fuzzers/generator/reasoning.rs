//! Dense code with no calls in it, which tempts the optimiser to know more than it does.

use super::Generator;
use super::types::{Kind, Type};

impl Generator {
    pub fn reasoning(&mut self) -> String {
        let (bits, is_signed) = (self.pick(&[8, 16, 32, 64, 64]), self.rng.bool());
        let ty = Type::from(Kind::Integer { bits, is_signed });
        let body = match self.rng.usize(..7) {
            0..3 => self.ranges(&ty),
            3..5 => self.aliases(&ty),
            5 => self.bytes(),
            _ => self.string_keys(),
        };
        go!("for _, n := range edges {{\n{body}}}")
    }

    fn steps(&mut self, mut step: impl FnMut(&mut Self) -> String) -> String {
        (0..self.rng.usize(3..9)).map(|_| step(self) + "\n").collect()
    }

    /// Arithmetic that narrows a range and may wrap, and tests that the range might seem to decide.
    fn ranges(&mut self, ty: &Type) -> String {
        let steps = self.steps(|this| {
            let [x, y] = this.pick(&[["x", "y"], ["x", "y"], ["y", "x"]]);
            let [a, b] = [(); 2].map(|()| this.constant(ty).unwrap());
            let other = this.pick(&[&a, &b, &b, y, "0"]);
            let test = go!("{x} {} {other}", this.pick(&["<", "<=", ">", ">=", "==", "!="]));
            let operator = this.pick(&["+", "+", "-", "*", "/", "%", "&", "&", "|", "^"]);
            let narrow = this.pick(&["int8", "uint8", "int32", "uint32", "int64"]);
            this.pick(&[
                go!("{x} = {x}&{b} {operator} {a}; sum += sum + hashBool({test})"),
                go!("{x} = {ty}({narrow}({x})) {operator} {a}"),
                go!("{x} = {x}>>3 + {y}>>1<<{}", narrow.len() - 3),
                go!("if {test} {{ continue }}"),
                go!("if {test} {{ {x} = {y} {operator} {a} }}"),
                go!("if {x} < {a} && {y} >= {b} {{ sum += hashBool({x}+1 <= {y}-1) }}"),
                go!("for i := {x}; i < {y} && i-{x} < 3; i += 2 {{ sum += hashBool(i >= {x}) }}"),
                go!("sum = sum*3 + uint64({x}/4) + uint64({x}%8) + uint64({x}>>1)"),
            ])
        });
        go!("x, y, sum := {ty}(n), {ty}(n*n>>2), uint64(0)\n{steps}mix(sum + uint64(x^y))\n")
    }

    /// Loads and stores through names that are sometimes of the same place.
    fn aliases(&mut self, ty: &Type) -> String {
        let steps = self.steps(|this| {
            let places =
                ["*p", "*q", "s[0]", "s[1]", "a[0]", "a[1]", "a[n&3]", "b[1]", "r[2]", "x"];
            let [a, b, c] = [(); 3].map(|()| this.pick(&places));
            let whole = this.pick(&["b = *r", "*r = b", "copy(s, a[:2])", "clear(s[:1])"]);
            this.pick(&[
                go!("{a} = {b} + 1; {c} += 5; sum = sum*5 + {a} + {b}"),
                go!("{a}, {b} = {c}, {a}*3"),
                go!("if {a} > {b} {{ {c}++ }}"),
                go!("sum += {a}; {whole}; sum ^= {a}"),
                go!("*r = [4]{ty}{{{a}, {b}, 9, {c}}}"),
            ])
        });
        go!(
            "a, b, x, sum := [4]{ty}{{1, 2, 3, 4}}, [4]{ty}{{5, 6}}, {ty}(n), {ty}(0)\n\
             p, q, r, s := &a[n&1], {}, pick(n&2 == 0, &a, &b), a[n>>1&1:]\n\
             {steps}mix(uint64(sum + *p + *q*3 + r[0]*5 + s[1]*7 + b[1] + x))\n",
            self.pick(&["&x", "hidden(&a[1])", "pick(n > 9, &x, &b[1])"])
        )
    }

    /// Runs of neighbouring bytes, in order or nearly so, which may be joined into one access.
    fn bytes(&mut self) -> String {
        let steps = self.steps(|this| {
            let (start, count) = (this.rng.usize(..4), this.pick(&[2, 3, 4, 8]));
            let mut pairs: Vec<_> = (0..count).map(|i| (start + i, 8 * i)).collect();
            match this.rng.usize(..5) {
                0 | 1 => pairs.iter_mut().for_each(|(_, shift)| *shift = 8 * (count - 1) - *shift),
                2 => pairs[this.rng.usize(..count)].0 += 1,
                _ => {}
            }
            let (slice, between) = (this.pick(&["s", "t"]), this.pick(&["; ", "; ", "; t[1]++; "]));
            let (wide, joiner) =
                (this.pick(&["uint64", "uint32", "int32"]), this.pick(&["|", "+"]));
            let load = |(at, shift): &(_, _)| go!("{wide}({slice}[{at}])<<{shift}");
            let store = |(at, shift): &(_, _)| go!("{slice}[{at}] = byte(x>>{shift}){between}");
            let loads: Vec<_> = pairs.iter().map(load).collect();
            let stores: String = pairs.iter().map(store).collect();
            this.pick(&[go!("x ^= uint64({})", loads.join(joiner)), stores])
        });
        go!(
            "s, x := hidden([]byte(\"0123456789\\xfe\\x80abcd\")), join(uint64(n), 1); t := s[n&3:]\n\
             {steps}mix(x + hashString(string(s)) + uint64(t[0]))\n"
        )
    }

    /// The uses of `string(b)` and `m[k]` that need no copy or no second look-up.
    fn string_keys(&mut self) -> String {
        let steps = self.steps(|this| {
            let step = this.pick(&[
                "m[string(b)] = append(m[string(b)], n)",
                "m[k] = append(m[k], len(m[k]), len(m))",
                "m[k[:n&1]] = append(m[k], 1)",
                "b[n&1] ^= 1",
                "k = string(b)",
                "k = k[:2] + string(b[1:])",
                "delete(m, string(b))",
                "for i := range n & 15 { m[k+makeString(i)] = nil }",
                "for i, c := range []byte(k) { b[i&1] += c }",
                "for i, c := range string(b) { b[1]++; n += i * int(c) }",
                "switch string(b) { case k: n++; case \"th\", \"thx\": n += 2 }",
                "n += len(m[string(b)]) + int(hashBool(string(b) < k))",
            ]);
            step.into()
        });
        go!("k := \"th\" + makeString(n); b, m := []byte(k), map[string][]int{{}}\n\
             {steps}for k, e := range m {{ n += int(hashString(k)) * (len(e) + 1) }}; mix(uint64(n) + uint64(b[0]))\n")
    }
}
