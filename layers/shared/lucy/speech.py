"""Text to speech, by ElevenLabs."""

from urllib.parse import quote

import httpx2

from lucy.config import Settings
from lucy.tone.voice import voice_settings

SECONDS = 20


def speak(text: str, style: str, settings: Settings) -> bytes:
    """An MP3. Raises `httpx2.HTTPError`."""
    response = httpx2.post(
        f"{settings.voice_url.rstrip('/')}/v1/text-to-speech/{quote(settings.voice_id, safe='')}",
        headers={"xi-api-key": settings.voice_key},
        json={
            "text": text,
            "model_id": "eleven_multilingual_v2",
            "voice_settings": voice_settings(style, settings),
        },
        timeout=SECONDS,
    )
    return response.raise_for_status().content
