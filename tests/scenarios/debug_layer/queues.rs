//! Races between queues, and with the CPU.

use douze::CommandListType::{Compute, Copy, Direct};
use douze::{
    CommandList, CommandQueue, CopyLocation, Error, Fence, Finding, Position, Resource,
    ResourceFlags, ResourceStates as S, TexelBox,
};
use douze_tests::{Gpu, Result, assert_error, scenarios};

use super::{TARGET, assert_finds, copy_mip, either, read, stranger, target, write};

scenarios![
    only_a_fence_orders_two_queues,
    a_wait_for_an_earlier_value_proves_nothing_of_later_work,
    order_carries_through_a_third_queue,
    queues_may_read_together_but_a_transition_is_a_write,
    queues_share_a_buffer_by_the_byte_and_a_texture_by_the_subresource,
    queues_share_a_simultaneous_access_texture_by_the_texel,
    work_that_waits_for_a_later_signal_is_checked_in_its_true_order,
    faulty_work_that_was_held_back_is_refused_by_the_next_call,
    the_cpu_rewrites_upload_memory_only_once_it_has_seen_the_fence,
    the_cpu_writes_beside_the_bytes_that_are_in_use,
    the_cpu_reads_back_only_after_waiting,
];

fn queue(gpu: &Gpu, kind: douze::CommandListType) -> CommandQueue {
    gpu.device.create_command_queue(kind)
}

/// Has `later` wait for all that `earlier` has been given.
fn order(earlier: &CommandQueue, later: &CommandQueue) -> douze::Result<()> {
    let fence = earlier.device().create_fence(0);
    earlier.signal(&fence, 1)?;
    later.wait(&fence, 1)
}

fn only_a_fence_orders_two_queues(gpu: &Gpu) -> Result<()> {
    type Use = fn(&Gpu, &mut CommandList, &Resource);
    let copy = queue(gpu, Copy);
    for (first, second) in [(write as Use, read as Use), (read, write), (write, write)] {
        assert_finds!(gpu, Finding::QueueRace { other: Copy }, |legal| {
            let texture = target(gpu, S::COMMON)?;
            gpu.submit_on(&copy, |list| first(gpu, list, &texture))?;
            if legal {
                order(&copy, &gpu.queue)?;
            }
            gpu.submit(|list| second(gpu, list, &texture))
        });
    }
    Ok(())
}

fn a_wait_for_an_earlier_value_proves_nothing_of_later_work(gpu: &Gpu) -> Result<()> {
    let copy = queue(gpu, Copy);
    assert_finds!(gpu, Finding::QueueRace { .. }, |legal| {
        let (buffer, fence) = (gpu.buffer(16)?, gpu.device.create_fence(0));
        copy.signal(&fence, 1)?;
        gpu.submit_on(&copy, |list| write(gpu, list, &buffer))?;
        copy.signal(&fence, 2)?;
        gpu.queue.wait(&fence, either(legal, 2, 1))?;
        gpu.submit(|list| read(gpu, list, &buffer))
    });
    Ok(())
}

fn order_carries_through_a_third_queue(gpu: &Gpu) -> Result<()> {
    let (copy, compute) = (queue(gpu, Copy), queue(gpu, Compute));
    assert_finds!(gpu, Finding::QueueRace { .. }, |legal| {
        let buffer = gpu.buffer(16)?;
        gpu.submit_on(&copy, |list| write(gpu, list, &buffer))?;
        if legal {
            order(&copy, &compute)?;
        }
        order(&compute, &gpu.queue)?;
        gpu.submit(|list| read(gpu, list, &buffer))
    });
    Ok(())
}

fn queues_may_read_together_but_a_transition_is_a_write(gpu: &Gpu) -> Result<()> {
    let compute = queue(gpu, Compute);
    assert_finds!(gpu, Finding::QueueRace { other: Compute }, |legal| {
        let texture = target(gpu, S::COPY_SOURCE)?;
        gpu.submit_on(&compute, |list| read(gpu, list, &texture))?;
        gpu.submit(|list| match legal {
            true => read(gpu, list, &texture),
            false => list.transition(&texture, S::COPY_SOURCE, S::PIXEL_SHADER_RESOURCE),
        })
    });
    Ok(())
}

fn queues_share_a_buffer_by_the_byte_and_a_texture_by_the_subresource(gpu: &Gpu) -> Result<()> {
    let copy = queue(gpu, Copy);
    assert_finds!(gpu, Finding::QueueRace { other: Direct }, |legal| {
        let (buffer, source) = (gpu.buffer(32)?, gpu.buffer(16)?);
        gpu.submit(|list| list.copy_buffer_region(&buffer, 0, &source, 0, 16))?;
        let offset = either(legal, 16, 15);
        gpu.submit_on(&copy, |list| list.copy_buffer_region(&buffer, offset, &source, 0, 16))
    });
    assert_finds!(gpu, Finding::QueueRace { other: Copy }, |legal| {
        let (texture, source) = (target(gpu, S::COMMON)?, target(gpu, S::COMMON)?);
        gpu.submit_on(&copy, |list| copy_mip(list, &texture, &source, 1))?;
        gpu.submit(|list| copy_mip(list, &texture, &source, either(legal, 0, 1)))
    });
    Ok(())
}

fn queues_share_a_simultaneous_access_texture_by_the_texel(gpu: &Gpu) -> Result<()> {
    let copy = queue(gpu, Copy);
    let desc = TARGET.with_flags(ResourceFlags::ALLOW_SIMULTANEOUS_ACCESS);
    let fill_half = |list: &mut CommandList, texture: &Resource, x| {
        let source = stranger(gpu, texture);
        let [to, from] = [texture, &source].map(|end| CopyLocation::subresource(end, 0));
        let half = TexelBox::new(0..4, 0..8, 0..1);
        list.copy_texture_region(to, Position::new(x, 0, 0), from, Some(half));
    };
    assert_finds!(gpu, Finding::QueueRace { .. }, |legal| {
        let texture = gpu.committed(&desc, S::COMMON)?;
        gpu.submit_on(&copy, |list| fill_half(list, &texture, 0))?;
        gpu.submit(|list| fill_half(list, &texture, either(legal, 4, 3)))
    });
    Ok(())
}

fn work_that_waits_for_a_later_signal_is_checked_in_its_true_order(gpu: &Gpu) -> Result<()> {
    let (compute, fence) = (queue(gpu, Compute), gpu.device.create_fence(0));
    let texture = target(gpu, S::RENDER_TARGET)?;
    compute.wait(&fence, 1)?;
    gpu.submit_on(&compute, |list| read(gpu, list, &texture))?;
    gpu.submit(|list| list.transition(&texture, S::RENDER_TARGET, S::COPY_SOURCE))?;
    gpu.queue.signal(&fence, 1)?;
    assert_eq!(compute.wait_idle(), Ok(()));
    Ok(())
}

fn faulty_work_that_was_held_back_is_refused_by_the_next_call(gpu: &Gpu) -> Result<()> {
    let (texture, gate) = (target(gpu, S::COPY_DEST)?, gpu.device.create_fence(0));
    gpu.queue.wait(&gate, 1)?;
    gpu.submit(|list| read(gpu, list, &texture))?;
    gate.signal(1)?;

    let messages = gpu.take_messages();
    assert!(matches!(&messages[..], [only] if only.contains("[STATE-1]")), "{messages:?}");
    assert_error!(gpu.queue.wait_idle(), Error::Debug(report) if report.rule() == "STATE-1");
    Ok(gpu.run(|list| write(gpu, list, &texture))?)
}

fn the_cpu_rewrites_upload_memory_only_once_it_has_seen_the_fence(gpu: &Gpu) -> Result<()> {
    let ways: [fn(&Fence) -> douze::Result<()>; 4] = [
        |fence| fence.wait(1),
        |fence| fence.device().wait_idle(),
        |fence| {
            while fence.get_completed_value() < 1 {
                std::thread::yield_now();
            }
            Ok(())
        },
        |fence| {
            let (sender, receiver) = std::sync::mpsc::channel();
            fence.on_completion(1, move || _ = sender.send(()))?;
            receiver.recv().unwrap();
            Ok(())
        },
    ];
    for see in ways {
        assert_finds!(gpu, Finding::CpuRace { queue: Direct }, |legal| {
            let (upload, fence) = (gpu.upload(&[1; 16])?, gpu.device.create_fence(0));
            gpu.submit(|list| read(gpu, list, &upload))?;
            gpu.queue.signal(&fence, 1)?;
            if legal {
                see(&fence)?;
            }
            upload.write(0, &[2; 16])
        });
    }
    Ok(())
}

fn the_cpu_writes_beside_the_bytes_that_are_in_use(gpu: &Gpu) -> Result<()> {
    assert_finds!(gpu, Finding::CpuRace { .. }, |legal| {
        let (ring, buffer) = (gpu.upload(&[1; 32])?, gpu.buffer(16)?);
        gpu.submit(|list| list.copy_buffer_region(&buffer, 0, &ring, 0, 16))?;
        ring.read(0, &mut [0; 32])?;
        ring.write(either(legal, 16, 15), &[2; 16])
    });
    Ok(())
}

fn the_cpu_reads_back_only_after_waiting(gpu: &Gpu) -> Result<()> {
    assert_finds!(gpu, Finding::CpuRace { .. }, |legal| {
        let (source, readback) = (gpu.buffer(16)?, gpu.readback(16)?);
        gpu.submit(|list| list.copy_resource(&readback, &source))?;
        if legal {
            gpu.queue.wait_idle()?;
        }
        readback.read_to_vec().map(drop)
    });
    Ok(())
}
