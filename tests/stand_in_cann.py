"""A folder that is laid out like CANN. It has no runtime, so nothing that uses it has run on Ascend."""

SET_ENV = """
home=$(dirname "${BASH_SOURCE[0]}")/latest
export ASCEND_HOME_PATH=$home ASCEND_OPP_PATH=$home/opp
export PYTHONPATH=$home/python/site-packages:$home/opp/built-in/op_impl/ai_core/tbe:$PYTHONPATH
export LD_LIBRARY_PATH=$home/lib64:$home/../../driver/lib64:$LD_LIBRARY_PATH
export PATH=$home/bin:$PATH
echo "CANN is set up"
"""
NPU_SMI = """
#!/bin/sh
echo "NPU ID   Chip ID   Chip Logic ID   Chip Name"
echo "0        0         0               Ascend 910B3"
echo "0        1         -               Mcu"
"""


def make_toolkit(project, version, compiler=None):
    """Gives the path of its `set_env.sh`."""
    top = f"../toolkit {version}"
    home = f"{top}/ascend-toolkit/latest"
    project.write(f"{top}/driver/version.info", "Version=25.2.0\nascendhal_version=7.35.23\n")
    project.write(
        f"{home}/aarch64-linux/ascend_toolkit_install.info", f"version={version}\ninnerversion=V1\n"
    )
    project.write(f"{home}/compiler/version.info", f"Version={compiler or version}\n")
    project.write(f"{home}/python/site-packages/te/__init__.py", f"VERSION = {version!r}\n")
    project.write(f"{home}/python/site-packages/hccl/__init__.py", "")
    project.write(f"{home}/bin/npu-smi", NPU_SMI).chmod(0o755)
    return project.write(f"{top}/ascend-toolkit/set_env.sh", SET_ENV).resolve()
