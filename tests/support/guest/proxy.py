"""Serves a Card to QEMU's x-pci-proxy-dev, and takes images from the guest's JTAG cable."""

import os
import select
import socket
import struct
import threading

from support.emulator.images import contents_of

_HEADER = struct.Struct("<i4xQ")  # the command, and the size of its body
_MEMORY_MAP, _REPLY, _CONFIG_WRITE, _CONFIG_READ, _WRITE, _READ, _INTERRUPTS, _RESET = range(8)
_MOST_DESCRIPTORS = 8
_CREEP_SECONDS = 0.005  # at this pace the shell gives up a job after 20 s, much as a real one does


class Proxy(threading.Thread):
    """It ends when QEMU does. `failure` is what ended it before that."""

    def __init__(self, card, iommu, line, cable):
        super().__init__(name="card", daemon=True)
        self._card, self._iommu, self._line, self._cable = card, iommu, line, cable
        self._image, self.failure = b"", None

    def run(self):
        try:
            while True:
                pause = 0 if self._card.has_work else _CREEP_SECONDS
                ready, _, _ = select.select([self._cable, self._line], [], [], pause)
                with self._card.lock:
                    if self._cable in ready:
                        self._take_image()
                    if self._line in ready:
                        self._serve()
                    self._card.step()
        except ConnectionError:
            pass
        except Exception as error:
            self.failure = error
            raise
        finally:
            self._line.close()  # or QEMU would wait for its reply for ever

    def _take_image(self):
        self._image += self._cable.recv(1 << 16)
        if contents := contents_of(self._image):
            self._image = b""
            self._card.program(contents)

    def _serve(self):
        header, descriptors, _, _ = socket.recv_fds(self._line, _HEADER.size, _MOST_DESCRIPTORS)
        if not header:
            raise ConnectionError
        command, size = _HEADER.unpack(header)
        body = self._line.recv(size, socket.MSG_WAITALL) if size else b""
        if command == _MEMORY_MAP:
            for descriptor in descriptors:
                self._iommu.attach(descriptor)
        elif command != _INTERRUPTS:  # whose descriptors only KVM could use
            value = self._answer(command, body) or 0
            self._line.sendall(_HEADER.pack(_REPLY, 8) + struct.pack("<Q", value))
        for descriptor in descriptors:
            os.close(descriptor)

    def _answer(self, command, body):
        card = self._card
        if command == _RESET:
            return card.reset()
        if command in (_CONFIG_WRITE, _CONFIG_READ):
            offset, value, size = struct.unpack_from("<III", body)
            if command == _CONFIG_READ:
                return card.read_config(offset, size)
            return card.write_config(offset, value, size)
        address, value, size = struct.unpack_from("<QQI", body)
        return card.read(address, size) if command == _READ else card.write(address, value, size)
