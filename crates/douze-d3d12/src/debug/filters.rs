//! The info queue's filters.

use crate::com::required_slice;
use crate::convert::Convert;
use crate::error::Result;
use crate::sys::*;

/// A message's category, severity and id.
pub type Traits = [u32; 3];

/// For each of the [`Traits`], the values that are listed.
type Lists = [Vec<u32>; 3];

#[derive(Clone, Default, PartialEq)]
pub struct Filter {
    allow: Lists,
    deny: Lists,
}

impl Filter {
    pub fn denying_ids(ids: Vec<u32>) -> Self {
        Self { deny: [Vec::new(), Vec::new(), ids], ..Self::default() }
    }

    /// An empty allow list allows everything.
    pub fn passes(&self, traits: Traits) -> bool {
        (0..traits.len()).all(|i| {
            (self.allow[i].is_empty() || self.allow[i].contains(&traits[i]))
                && !self.deny[i].contains(&traits[i])
        })
    }

    pub fn extend(&mut self, more: Self) {
        let lists = self.allow.iter_mut().chain(&mut self.deny);
        lists
            .zip(more.allow.into_iter().chain(more.deny))
            .for_each(|(list, more)| list.extend(more));
    }

    /// The size of the C struct with its lists after it.
    pub fn c_size(&self) -> usize {
        let values = self.allow.iter().chain(&self.deny).flatten().count();
        size_of::<D3D12_INFO_QUEUE_FILTER>() + values * size_of::<u32>()
    }

    /// # Safety
    ///
    /// `output` has room for [`c_size`](Self::c_size) bytes.
    pub unsafe fn write(&self, output: *mut D3D12_INFO_QUEUE_FILTER) {
        let mut next = output.wrapping_add(1).cast::<u32>();
        let [allow, deny] = [&self.allow, &self.deny].map(|lists| {
            let [categories, severities, ids] = lists.each_ref().map(|list| {
                let start = next;
                // SAFETY: the caller's room holds every list.
                unsafe { start.copy_from_nonoverlapping(list.as_ptr(), list.len()) };
                next = start.wrapping_add(list.len());
                (list.len() as u32, if list.is_empty() { std::ptr::null_mut() } else { start })
            });
            D3D12_INFO_QUEUE_FILTER_DESC {
                NumCategories: categories.0,
                pCategoryList: categories.1,
                NumSeverities: severities.0,
                pSeverityList: severities.1,
                NumIDs: ids.0,
                pIDList: ids.1,
            }
        });
        // SAFETY: the caller's buffer starts with the struct.
        unsafe {
            output.write_unaligned(D3D12_INFO_QUEUE_FILTER { AllowList: allow, DenyList: deny })
        };
    }
}

impl Convert<Lists> for D3D12_INFO_QUEUE_FILTER_DESC {
    fn convert(&self) -> Result<Lists> {
        // SAFETY: arrays and their counts, by the caller's contract.
        let list = |name, start: *mut u32, count: u32| unsafe {
            required_slice(name, start, count as usize)
        };
        Ok([
            list("pCategoryList", self.pCategoryList, self.NumCategories)?.into(),
            list("pSeverityList", self.pSeverityList, self.NumSeverities)?.into(),
            list("pIDList", self.pIDList, self.NumIDs)?.into(),
        ])
    }
}

impl Convert<Filter> for D3D12_INFO_QUEUE_FILTER {
    fn convert(&self) -> Result<Filter> {
        Ok(Filter { allow: self.AllowList.convert()?, deny: self.DenyList.convert()? })
    }
}

/// The filter in force, and those that it has covered.
#[derive(Default)]
pub struct FilterStack {
    pub top: Filter,
    pub below: Vec<Filter>,
}

impl FilterStack {
    pub fn push(&mut self, filter: Filter) {
        self.below.push(std::mem::replace(&mut self.top, filter));
    }

    pub fn pop(&mut self) {
        self.top = self.below.pop().unwrap_or_default();
    }
}
