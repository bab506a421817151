//! Derives the C form of DXGI's interfaces from the C++ one, as MIDL would write it.

use std::collections::HashMap;

/// A method's result, name and parameters.
type Method<'a> = (&'a str, &'a str, &'a str);

const UNKNOWN: [Method<'static>; 3] = [
    ("HRESULT", "QueryInterface", "REFIID riid, void **ppvObject"),
    ("ULONG", "AddRef", ""),
    ("ULONG", "Release", ""),
];

/// What to append to `header`.
pub fn derive(header: &str) -> String {
    let mut text = String::from("\n#if !defined(__cplusplus) || defined(CINTERFACE)\n");
    for line in header.lines() {
        if let Some((name, id)) =
            between(line, "DXGI_INTERFACE(", ")").and_then(|a| a.split_once(','))
        {
            text += &format!("typedef struct {name} {name};\n");
            text += &format!("static const GUID IID_{name} = {};\n", guid(id));
        } else if let Some(name) = between(line, "struct ", ";") {
            text += &format!("typedef struct {name} {name};\n");
        }
    }
    let mut known = HashMap::from([("IUnknown", UNKNOWN.to_vec())]);
    for (name, base, body) in header.split("\nstruct ").filter_map(class) {
        let mut methods = known[base].clone();
        methods.extend(body.split("virtual ").filter_map(method));
        text += &interface(name, &methods);
        known.insert(name, methods);
    }
    text + "#endif\n"
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    text.strip_prefix(start)?.strip_suffix(end)
}

/// Braces eleven numbers as a `GUID`.
fn guid(numbers: &str) -> String {
    let numbers: Vec<_> = numbers.split(',').collect();
    format!("{{{}, {{{}}}}}", numbers[..3].join(","), numbers[3..].join(","))
}

fn class(text: &str) -> Option<(&str, &str, &str)> {
    let (head, body) = text.split_once(" {\n")?;
    let (name, base) = head.split_once(" : public ")?;
    Some((name, base, body))
}

fn method(text: &str) -> Option<Method<'_>> {
    let (head, parameters) = text.split_once(") = 0;")?.0.split_once('(')?;
    let (result, name) = head.split_once(' ')?;
    Some((result, name, parameters))
}

fn interface(name: &str, methods: &[Method<'_>]) -> String {
    let (mut slots, mut macros) = (String::new(), String::new());
    for (result, method, parameters) in methods {
        let parameters: Vec<_> = parameters.split_terminator(',').collect();
        let declared: String = parameters.iter().map(|it| format!(", {}", it.trim())).collect();
        let passed: String = (0..parameters.len()).map(|index| format!(", a{index}")).collect();
        slots += &format!("    {result} (*{method})({name} *This{declared});\n");
        macros += &format!(
            "#define {name}_{method}(This{passed}) ((This)->lpVtbl->{method}(This{passed}))\n"
        );
    }
    format!(
        "\ntypedef struct {name}Vtbl {{\n{slots}}} {name}Vtbl;\n\
         struct {name} {{ CONST_VTBL {name}Vtbl *lpVtbl; }};\n\
         #ifdef COBJMACROS\n{macros}#endif\n"
    )
}
