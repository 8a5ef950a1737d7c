"""Records as pandas DataFrames."""

from typing import Any

import numpy as np
import pandas as pd

from slr_cli import instants
from slr_cli.arrays import Array, Bools, Columns
from slr_cli.fields import BOOLEAN, COUNT, TEXT, X_VALUE, Fields, FieldType, is_defined, plain_values


def _series(field_type: FieldType, values: Array, holds_instants: Bools) -> Any:
    if field_type is TEXT:
        return pd.Series(values, dtype="str")
    if field_type is X_VALUE and holds_instants.any():
        if not holds_instants[~np.isnan(values)].all():
            return pd.Series(plain_values(field_type, values, holds_instants, instants.to_datetime), dtype=object)
        return pd.Series(values.round().astype("datetime64[us]"))
    series = pd.Series(np.where(is_defined(field_type, values), values, np.nan))
    if field_type is BOOLEAN:
        return series.astype("boolean" if series.hasnans else "bool")
    is_whole = field_type is COUNT and (series.dropna() % 1 == 0).all()
    return series.astype("Int64" if series.hasnans else "int64") if is_whole else series


def data_frame(fields: Fields, columns: Columns, holds_instants: Bools) -> pd.DataFrame:
    return pd.DataFrame({name: _series(kind, columns[name], holds_instants) for name, kind in fields.items()})
