//! What is read from a shader before any pipeline is made of it.

use douze::*;
use douze_dxil::Container;
use douze_tests::{Gpu, Result, assert_error, scenarios, shader};

use super::{pipeline_of, run};

scenarios![
    every_damaged_bit_and_missing_byte_is_refused,
    unsigned_code_is_taken_only_on_request,
    a_work_graph_node_and_a_container_without_code_are_refused,
    reflection_gives_bindings_and_the_group_size,
    reflection_gives_inputs_and_outputs,
];

fn read(code: &[u8]) -> douze::Result<Shader> {
    // SAFETY: no pipeline is made of what has been tampered with.
    unsafe { Shader::new(code) }
}

fn every_damaged_bit_and_missing_byte_is_refused(_: &Gpu) -> Result<()> {
    for code in [&bytes!("one.dxil")[..], bytes!("reverse.dxbc")] {
        for index in 0..code.len() {
            let mut changed = code.to_vec();
            changed[index] ^= 1 << (index % 8);
            assert!(read(&changed).is_err(), "byte {index}");
            assert!(read(&code[..index]).is_err(), "{index} bytes");
        }
    }
    Ok(())
}

fn unsigned_code_is_taken_only_on_request(gpu: &Gpu) -> Result<()> {
    let mut code = bytes!("two.dxil").to_vec();
    code[4..20].fill(0);
    assert_error!(read(&code), Error::Bytecode(BytecodeError::Unsigned));
    // SAFETY: only the checksum differs from DXC's output.
    let shader = unsafe { Shader::new_unsigned(&code) }?;
    assert_eq!(run(gpu, &pipeline_of(gpu, &shader, None)?, 0, 1)?[0], [2]);
    Ok(())
}

fn a_work_graph_node_and_a_container_without_code_are_refused(_: &Gpu) -> Result<()> {
    const NODE: u8 = 15;
    let mut program = Container::read(bytes!("one.dxil"))?.part(*b"DXIL").unwrap().to_vec();
    program[2] = NODE;
    let node = read(&Container::write(&[(*b"DXIL", &program)]));
    assert_error!(node, Error::Bytecode(BytecodeError::Stage { kind: 15 }));
    let empty = read(&Container::write(&[(*b"RTS0", &[0; 24])]));
    assert_error!(empty, Error::Bytecode(BytecodeError::Programs { count: 0 }));
    Ok(())
}

fn reflection_gives_bindings_and_the_group_size(_: &Gpu) -> Result<()> {
    let (dxil, dxbc) = (bytecode!("far_registers.dxil"), bytecode!("far_registers.dxbc"));
    assert_eq!([dxil.format(), dxbc.format()], [ShaderFormat::Dxil, ShaderFormat::Dxbc]);
    let describe = |it: &ShaderBinding| {
        (it.register.map(|register| register.to_string()), it.kind, it.constant_buffer_size)
    };
    let expected = [
        ("t123456 (space77777)", ResourceKind::Buffer { writable: false }, None),
        ("u0", ResourceKind::Buffer { writable: true }, None),
        ("b4000 (space9)", ResourceKind::ConstantBuffer, Some(32)),
    ];
    let expected = expected.map(|(register, kind, size)| (Some(register.to_owned()), kind, size));
    for shader in [dxil, dxbc] {
        let reflection = shader.reflect()?;
        assert_eq!(Vec::from_iter(reflection.bindings.iter().map(describe)), expected);
        assert_eq!(reflection.thread_group_size, Some([2, 3, 4]));
    }
    let names = Vec::from_iter(dxil.reflect()?.bindings.into_iter().map(|binding| binding.name));
    assert_eq!(names, ["far_buffer", "results", "Far"]);
    Ok(())
}

fn reflection_gives_inputs_and_outputs(_: &Gpu) -> Result<()> {
    let describe = |parameters: &[SignatureParameter]| {
        let describe = |it: &SignatureParameter| {
            format!("{}{}[{}] {}", it.scalar, it.components, it.rows, it.semantic)
        };
        Vec::from_iter(parameters.iter().map(describe))
    };
    let packed = bytecode!("packed.dxil").reflect()?;
    assert_eq!(describe(&packed.inputs), ["uint1[1] TAG2"]);
    let outputs = ["uint1[1] FIRST0", "uint2[1] SECOND_VALUE7", "uint1[1] THIRD0", "uint1[2] ROW3"];
    assert_eq!(describe(&packed.outputs), outputs);
    let from_slang = shader!("colored").reflect()?;
    assert_eq!(describe(&from_slang.inputs), ["float2[1] LOCATION0", "float4[1] LOCATION1"]);
    Ok(())
}
