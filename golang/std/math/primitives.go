package math

//go:gort op sqrt
func Sqrt(x float64) float64

//go:gort host acos
func Acos(x float64) float64

//go:gort host acosh
func Acosh(x float64) float64

//go:gort host asin
func Asin(x float64) float64

//go:gort host asinh
func Asinh(x float64) float64

//go:gort host atan
func Atan(x float64) float64

//go:gort host atanh
func Atanh(x float64) float64

//go:gort host cbrt
func Cbrt(x float64) float64

//go:gort host cos
func Cos(x float64) float64

//go:gort host cosh
func Cosh(x float64) float64

//go:gort host erf
func Erf(x float64) float64

//go:gort host erfc
func Erfc(x float64) float64

//go:gort host exp
func Exp(x float64) float64

//go:gort host exp2
func Exp2(x float64) float64

//go:gort host expm1
func Expm1(x float64) float64

//go:gort host j0
func J0(x float64) float64

//go:gort host j1
func J1(x float64) float64

//go:gort host log
func Log(x float64) float64

//go:gort host log1p
func Log1p(x float64) float64

//go:gort host sin
func Sin(x float64) float64

//go:gort host sinh
func Sinh(x float64) float64

//go:gort host tan
func Tan(x float64) float64

//go:gort host tanh
func Tanh(x float64) float64

//go:gort host y0
func Y0(x float64) float64

//go:gort host y1
func Y1(x float64) float64

//go:gort host atan2
func Atan2(y, x float64) float64

//go:gort host sincos
func Sincos(x float64) (sin, cos float64)

//go:gort host fma
func FMA(x, y, z float64) float64

//go:gort host fmod
func Mod(x, y float64) float64

//go:gort host remainder
func Remainder(x, y float64) float64

//go:gort host tgamma
func gamma(x float64) float64

//go:gort host lgamma_r
func logGamma(x float64) (float64, int32)

//go:gort host jn
func besselJ(n int32, x float64) float64

//go:gort host yn
func besselY(n int32, x float64) float64
