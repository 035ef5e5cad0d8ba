import gc
from concurrent.futures import ThreadPoolExecutor, wait
from threading import current_thread, main_thread

import numpy as np

from calq.packing import pack, unpack


def test_unpacking_survives_a_collection_during_which_another_thread_unpacks():
    """See CPython's issue 106905."""
    packed, thresholds = pack(np.arange(3)), gc.get_threshold()
    with ThreadPoolExecutor(1) as other:

        def switch_threads(phase, _):
            if phase == "start" and current_thread() is main_thread():
                wait([other.submit(unpack, packed)], timeout=0.01)

        gc.callbacks.append(switch_threads)
        gc.set_threshold(1, 10**6, 10**6)
        try:
            unpacked = unpack(packed)
        finally:
            gc.callbacks.remove(switch_threads)
            gc.set_threshold(*thresholds)
    assert unpacked.tolist() == [0, 1, 2]
