"""This computer's cores, RAM and battery state."""

import os

import psutil


def physical_cores() -> int:
    return min(psutil.cpu_count(logical=False) or logical_cores(), logical_cores())


def logical_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def total_ram() -> int:
    return psutil.virtual_memory().total


def on_battery() -> bool:
    battery = psutil.sensors_battery()
    return battery is not None and battery.power_plugged is False
