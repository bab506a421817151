// D3D's input and output registers are 32 bits without a type. A signature declares a type for each
// element, and DXC loads and stores just that one. Mesa's compiler does not: a struct is one element
// with members of several types, and an element of doubles is moved as pairs of integers.
//
// build.rs makes the translator call these functions.
#pragma once

#include "opcodes/converter_impl.hpp"

namespace douze {
using DXIL::ComponentType;

// The type of an element's registers.
inline ComponentType register_type(ComponentType declared) {
    bool is_wide = declared == ComponentType::F64 || declared == ComponentType::I64 || declared == ComponentType::U64;
    return is_wide ? ComponentType::U32 : declared;
}

// The type of a value that is loaded from an element of type `declared`, or stored to one.
inline ComponentType value_type(const llvm::Value *value, ComponentType declared) {
    bool is_integer = declared == ComponentType::U32 || declared == ComponentType::I32;
    if (is_integer && value->getType()->getTypeID() == llvm::Type::TypeID::FloatTyID) return ComponentType::F32;
    if (declared == ComponentType::F32 && value->getType()->isIntegerTy()) return ComponentType::U32;
    return declared;
}

// Casts `value`, which the call `store` writes, to the type of its element.
inline spv::Id stored(dxil_spv::Converter::Impl &impl, const llvm::CallInst *store, spv::Id value, ComponentType declared) {
    ComponentType given = value_type(store->getOperand(4), declared);
    if (given == declared) return impl.fixup_store_type_io(declared, 1, value);
    return impl.build_value_cast(value, given, declared, 1);
}
}  // namespace douze
