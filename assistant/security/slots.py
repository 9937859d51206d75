"""A key slot: the data key, wrapped so that one secret opens it.

As in age, the data key is sealed to the slot's X25519 public key, and the secret wraps the private key. So a new data
key can go into a slot without its secret. A slot from key file 1 has no key pair: its secret wraps the data key.
"""

import hmac
import secrets
import unicodedata

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from assistant.errors import Locked

Slot = dict[str, str]

_NONCE_OF_A_SEAL = bytes(12)  # A fixed nonce is safe, as each seal has its own key.


def new_slot(key: bytes, secret: str, cost: int) -> Slot:
    """A slot with `key` in it that `secret` opens. `cost` is scrypt's N, as a power of two."""
    salt, nonce, private = secrets.token_bytes(16), secrets.token_bytes(12), X25519PrivateKey.generate()
    wrapped = _cipher(secret, salt, cost).encrypt(nonce, private.private_bytes_raw(), None)
    slot = {"salt": salt.hex(), "cost": str(cost), "nonce": nonce.hex(), "key": wrapped.hex()}
    return with_key(slot | {"public": private.public_key().public_bytes_raw().hex()}, key)


def with_key(slot: Slot, key: bytes) -> Slot:
    """The same slot, with another data key in it."""
    public, ephemeral = bytes.fromhex(slot["public"]), X25519PrivateKey.generate()
    shared = ephemeral.exchange(X25519PublicKey.from_public_bytes(public))
    sealed = _seal(shared, public).encrypt(_NONCE_OF_A_SEAL, key, None)
    sender = ephemeral.public_key().public_bytes_raw()
    return slot | {"ephemeral": sender.hex(), "sealed": sealed.hex(), "mac": _mac(slot, key)}


def can_follow(slot: Slot, key: bytes) -> bool:
    """True if the slot can take a new data key: `key` authenticates its public key. A forged one could leak the key."""
    return "public" in slot and hmac.compare_digest(str(slot.get("mac")).encode(), _mac(slot, key).encode())


def open_slot(slot: Slot, secret: str, refusal: str) -> bytes:
    """Returns the data key, or raises Locked with `refusal`."""
    try:
        cipher = _cipher(secret, bytes.fromhex(slot["salt"]), int(slot["cost"]))
        unwrapped = cipher.decrypt(bytes.fromhex(slot["nonce"]), bytes.fromhex(slot["key"]), None)
        if "public" not in slot:
            return unwrapped
        private = X25519PrivateKey.from_private_bytes(unwrapped)
        shared = private.exchange(X25519PublicKey.from_public_bytes(bytes.fromhex(slot["ephemeral"])))
        seal = _seal(shared, private.public_key().public_bytes_raw())
        return seal.decrypt(_NONCE_OF_A_SEAL, bytes.fromhex(slot["sealed"]), None)
    except (InvalidTag, KeyError, ValueError) as error:
        raise Locked(refusal) from error


def _cipher(secret: str, salt: bytes, cost: int) -> AESGCM:
    material = unicodedata.normalize("NFKC", secret).encode(errors="surrogatepass")
    return AESGCM(Scrypt(salt, 32, 1 << cost, 8, 1).derive(material))


def _seal(shared: bytes, public: bytes) -> AESGCM:
    return AESGCM(HKDF(SHA256(), 32, public, b"tuckaway key slot").derive(shared))


def _mac(slot: Slot, key: bytes) -> str:
    return hmac.new(key, f"tuckaway public key {slot['public']}".encode(), "sha256").hexdigest()
