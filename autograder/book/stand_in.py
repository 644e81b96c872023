"""What the page imports as scipy.optimize: chapter 6's L-BFGS, behind SciPy's way of calling it.

SciPy itself is not published for the browser's Python. Whatever this cannot do, it refuses.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from worked.lbfgs import lbfgs

# SciPy's defaults for L-BFGS-B. Those that are missing here cannot be set.
DEFAULTS = {"maxiter": 15000, "maxfun": 15000, "maxcor": 10, "ftol": 2.22e-9, "gtol": 1e-5}
ONLY_FOR_PRINTING = {"disp", "iprint"}


class OptimizeResult(dict[str, Any]):
    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"the page's stand-in for minimize gives no {name}")
        return self[name]


def refusal(what: str) -> ValueError:
    return ValueError(
        f"In the page, minimize is chapter 6's L-BFGS, which cannot {what}. "
        "A notebook has SciPy's own."
    )


def minimize(
    fun: Callable[..., Any],
    x0: Any,
    args: Any = (),
    method: str | None = None,
    jac: Any = None,
    *,
    tol: float | None = None,
    callback: Callable[[np.ndarray], Any] | None = None,
    options: dict[str, Any] | None = None,
    **others: Any,
) -> OptimizeResult:
    if str(method).upper() != "L-BFGS-B":
        raise refusal('be any other method, so pass method="L-BFGS-B"')
    if not (jac is True or callable(jac)):
        raise refusal("work without the gradient, so see what the argument jac is for")
    settings = DEFAULTS | ({} if tol is None else {"ftol": tol, "gtol": tol}) | (options or {})
    unknown = {name for name, value in others.items() if value is not None}
    if unknown := unknown | (settings.keys() - DEFAULTS.keys() - ONLY_FOR_PRINTING):
        raise refusal(f"take {min(unknown)}")
    w = np.atleast_1d(np.array(x0, dtype=float))
    if w.ndim != 1:
        raise ValueError("'x0' must only have one dimension.")
    args = args if isinstance(args, tuple) else (args,)
    result = OptimizeResult(nfev=0, nit=0)

    def f(w: np.ndarray) -> tuple[float, np.ndarray]:
        result["nfev"] += 1
        value = fun(w.copy(), *args)
        J, slopes = value if jac is True else (value, jac(w.copy(), *args))
        return np.asarray(J).item(), np.array(slopes, dtype=float).reshape(w.shape)

    def reason_to_stop(before: float, J: float, slopes: np.ndarray) -> tuple[int, str] | None:
        if abs(slopes).max() <= settings["gtol"]:
            return 0, "The gradient is small enough."
        if result.nit and before - J <= settings["ftol"] * max(abs(before), abs(J), 1):
            return 0, "The cost has stopped falling."
        if result.nit >= settings["maxiter"] or result.nfev > settings["maxfun"]:
            return 1, "The limit on steps or evaluations was reached."
        return None

    before, reason = np.inf, None
    for nit, (x, J, slopes) in enumerate(lbfgs(f, w, int(settings["maxcor"]))):
        result.update(x=x, fun=J, jac=slopes, nit=nit)
        if callback and nit:
            callback(x.copy())
        if reason := reason_to_stop(before, J, slopes):
            break
        before = J
    status, message = reason or (2, "The line search found no acceptable step.")
    result.update(status=status, message=message, success=status == 0, njev=result.nfev)
    return result
