"""Which machines are the user's own, and so may see private text."""

import ipaddress

from famulus_pipeline.project.folder import Project


def is_loopback(host: str) -> bool:
    """Whether this name or address is the machine that we run on."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def is_own_machine(project: Project, host: str) -> bool:
    """Whether this is our machine, or is listed as ``own-machines`` under ``[cluster]``."""
    cluster = project.settings.cluster
    listed = cluster.own_machines if cluster else ()
    return is_loopback(host) or host.lower() in map(str.lower, listed)
