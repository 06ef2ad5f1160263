import re
import subprocess

from build_scripts.native import COMPILER_FLAGS


def get_instruction_sets(*flags):
    macros = subprocess.check_output(["cc", *flags, "-dM", "-E", "-xc", "-"], input="", text=True)
    return set(re.findall(r"__(?:S?SSE|AVX|POPCNT|BMI|FMA|ARM_FEATURE)\w*", macros))


def test_compiler_flags_enable_no_extra_instruction_sets():
    assert get_instruction_sets(*COMPILER_FLAGS) == get_instruction_sets()
