"""Makes `pip install` and `python -m build` compile the C and assemble the site."""

import sys
import sysconfig
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, self.root)  # Hatch loads this file alone, not as part of its package.
        from build_scripts.assemble import assemble_site
        from build_scripts.native import build_native
        from build_scripts.prerequisites import check_prerequisites

        check_prerequisites()
        build_native(strict=False)
        assemble_site()
        # ctypes loads the library, so one wheel serves every Python on its platform.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
