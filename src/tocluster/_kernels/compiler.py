"""numba's compiler, spared the work that no kernel gains by."""

from typing import Any

from llvmlite import binding
from numba.core import codegen, compiler


class _KernelCode(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Loops are vectorised but not unrolled: most are short, and run slower as eight copies."""

    def _optimize_final_module(self) -> None:
        tuning = binding.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization, tuning.loop_unrolling = True, False
        builder = binding.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _HelperCode(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Each kernel optimises its own copy of a helper, so the helper gets no machine code."""

    def _optimize_final_module(self) -> None:
        self._shared_module = copied = self._final_module.clone()
        for module, use in (copied, "linkonce_odr"), (self._final_module, "available_externally"):
            for function in module.functions:
                if not function.is_declaration:
                    function.linkage = use


class Compiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        kind = _HelperCode if self.state.flags.no_cpython_wrapper else _KernelCode
        self.state.library = kind(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)
