"""What laboratories call their axes, ids, labels, signals and summary rows."""

import re
import unicodedata
from functools import lru_cache

_SAMPLE = (
    "(samples?|specimens?|especimen|probe|proben|muestra|amostra|echantillon|campione|monster"
    "|probka|образец|проба|样品|样本|試料|サンプル)"
)
_NUMBERED = "(ids?|identifier|names?|no|nr|num|number|nummer|n|code|codigo|key|ref|编号|名|番号)"
# Best first: a sample's id ties its replicates together, and a scan's or a file's does not.
_IDS = [
    re.compile(pattern)
    for pattern in (
        f"{_SAMPLE}{_NUMBERED}|{_NUMBERED}(de|da)?{_SAMPLE}",
        _SAMPLE,
        f"ids?|identifier|ssn|uid|barcode|(lab|lims|subject|patient|object|obj){_NUMBERED}",
        "names?|nom|nombre|nome|code|codigo|title|objlabels?|rownames?",
        f"(files?|spectrum|spectra|scan|measurement){_NUMBERED}?|no|nr|number",
    )
]
_LABEL = re.compile(
    "class|label|group|type|categor|variet|cultivar|species|origin|region|grade|batch|lot$"
    "|^set|split|instrument|operator|date|time|comment|note|remark|treatment|brand|site|adulter"
)
_AXIS = re.compile(
    "wave|wellen|longueur|longitud|comprimento|lambda|λ|波长|波数|波長|ramanshift|frequenc"
    "|^(x|xaxis|axis|wl|wn|wvl|nm|cm|um|μm|nanometers?|nanometres?|bands?|pixels?|channels?)"
    "(nm|cm|um|μm|s)?$"
)
_RESULTS = {
    "absorbance": "absorbance|absorption|abs|a|au|logr|extin[ck]tion|absorbanz",
    "reflectance": "reflectance|refle(ct|x|kt)ion|reflect|refl|tgtref|r",
    "transmittance": "transmittance|transmission|trans|t",
}
_RAW = re.compile(
    "(sample|dark|reference|ref|white|background|blank|raw|scope|target|signal|intensity|counts"
    "|rad|radiance|irradiance|energy|std|sd|stdev|error|noise|corrected|spectrum|norm|dn|tgt"
    "|subtracted|data|smoothed|baseline|(st|nd)?derivative|dunkel|referenz|probe|hintergrund)+"
)
_MEAN = re.compile(
    "(mean|average|avg|mittelwert|moyenne|promedio|gemiddelde|平均值?|среднее)(spectrum|spektrum)?"
)
_NO_SAMPLE = re.compile(r"fwhm\b.*|temperature ?(\(.*\))?|t°.*|baseline (100|0) ?%t", re.I)
_SUMMARY = re.compile(
    f"(grand)?totals?|sum|summe|gesamt|{_MEAN.pattern}|median|std|stdev|stddev|stabw"
    "|sd|standarddeviation|min|max|minimum|maximum|合计|合計"
)
_UNIT = re.compile(r"[\[(].*[\])]|%\w?|nm|cm-1|1/cm|a\.?u\.?|abs|counts|units?|-", re.IGNORECASE)


@lru_cache(maxsize=4096)
def letters(name: str) -> str:
    """Lower case, without accents, digits or punctuation."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", name[:200]))).casefold()


def id_rank(name: str) -> int | None:
    """How surely this names a column of sample ids: 0 is surest."""
    # A corner cell may name both directions, as in "Sample ID/Wavelength".
    name = re.split(r"[/\\(\[]", name)[0]
    if re.search(r"\d", name):
        return None
    word = unicodedata.normalize("NFC", letters(name))
    return next((rank for rank, pattern in enumerate(_IDS) if pattern.fullmatch(word)), None)


def names_label(name: str) -> bool:
    return bool(_LABEL.search(letters(name)))


def names_axis(name: str) -> bool:
    return bool(_AXIS.search(letters(name))) and not re.fullmatch(r"\D*[^\W\d]\d+", name[:200])


def names_summary(name: str) -> bool:
    return bool(_SUMMARY.fullmatch(letters(name))) and not re.search(r"\d", name)


def names_mean(name: str) -> bool:
    return names_summary(name) and bool(_MEAN.fullmatch(letters(name)))


def names_no_sample(name: str) -> bool:
    """What instruments list among the samples: a baseline, band widths, the temperature."""
    return bool(_NO_SAMPLE.fullmatch(name))


def is_unit(cell: str) -> bool:
    return bool(_UNIT.fullmatch(cell))


def quantity(name: str) -> str | None:
    """Absorbance, reflectance or transmittance, if the name says so."""
    word = _without_unit(name)
    return next((known for known, words in _RESULTS.items() if re.fullmatch(words, word)), None)


def names_signal(name: str) -> bool:
    """Whether this names a kind of measurement, such as "Dark", rather than a sample."""
    if re.search(r"\d", re.sub(r"^(1st|2nd) | #1$", "", name)):
        return False
    word = _without_unit(name)
    return bool(_RAW.fullmatch(word)) or (
        quantity(name) is not None and (len(word) > 1 or "%" in name)
    )


def names_values(name: str) -> bool:
    """Whether this may head the intensities of a long table."""
    generic = re.fullmatch(
        "values?|intensity|counts|signal|radiance|response|logr", _without_unit(name)
    )
    return bool(generic) or (names_signal(name) and quantity(name) is not None)


def _without_unit(name: str) -> str:
    return letters(re.split(r"[(\[]", name)[0])
