package unicode

// Each table is built at start-up, and only in a program that names it.

var (
	C  = table("gc=C")
	Cc = table("gc=Cc")
	Cf = table("gc=Cf")
	Cn = table("gc=Cn")
	Co = table("gc=Co")
	Cs = table("gc=Cs")
	L  = table("gc=L")
	LC = table("gc=LC")
	Ll = table("gc=Ll")
	Lm = table("gc=Lm")
	Lo = table("gc=Lo")
	Lt = table("gc=Lt")
	Lu = table("gc=Lu")
	M  = table("gc=M")
	Mc = table("gc=Mc")
	Me = table("gc=Me")
	Mn = table("gc=Mn")
	N  = table("gc=N")
	Nd = table("gc=Nd")
	Nl = table("gc=Nl")
	No = table("gc=No")
	P  = table("gc=P")
	Pc = table("gc=Pc")
	Pd = table("gc=Pd")
	Pe = table("gc=Pe")
	Pf = table("gc=Pf")
	Pi = table("gc=Pi")
	Po = table("gc=Po")
	Ps = table("gc=Ps")
	S  = table("gc=S")
	Sc = table("gc=Sc")
	Sk = table("gc=Sk")
	Sm = table("gc=Sm")
	So = table("gc=So")
	Z  = table("gc=Z")
	Zl = table("gc=Zl")
	Zp = table("gc=Zp")
	Zs = table("gc=Zs")
)

var Categories = map[string]*RangeTable{
	"C": C, "Cc": Cc, "Cf": Cf, "Cn": Cn, "Co": Co, "Cs": Cs, "L": L, "LC": LC, "Ll": Ll, "Lm": Lm,
	"Lo": Lo, "Lt": Lt, "Lu": Lu, "M": M, "Mc": Mc, "Me": Me, "Mn": Mn, "N": N, "Nd": Nd, "Nl": Nl,
	"No": No, "P": P, "Pc": Pc, "Pd": Pd, "Pe": Pe, "Pf": Pf, "Pi": Pi, "Po": Po, "Ps": Ps, "S": S,
	"Sc": Sc, "Sk": Sk, "Sm": Sm, "So": So, "Z": Z, "Zl": Zl, "Zp": Zp, "Zs": Zs,
}

var (
	Adlam                  = table("sc=Adlam")
	Ahom                   = table("sc=Ahom")
	Anatolian_Hieroglyphs  = table("sc=Anatolian_Hieroglyphs")
	Arabic                 = table("sc=Arabic")
	Armenian               = table("sc=Armenian")
	Avestan                = table("sc=Avestan")
	Balinese               = table("sc=Balinese")
	Bamum                  = table("sc=Bamum")
	Bassa_Vah              = table("sc=Bassa_Vah")
	Batak                  = table("sc=Batak")
	Bengali                = table("sc=Bengali")
	Bhaiksuki              = table("sc=Bhaiksuki")
	Bopomofo               = table("sc=Bopomofo")
	Brahmi                 = table("sc=Brahmi")
	Braille                = table("sc=Braille")
	Buginese               = table("sc=Buginese")
	Buhid                  = table("sc=Buhid")
	Canadian_Aboriginal    = table("sc=Canadian_Aboriginal")
	Carian                 = table("sc=Carian")
	Caucasian_Albanian     = table("sc=Caucasian_Albanian")
	Chakma                 = table("sc=Chakma")
	Cham                   = table("sc=Cham")
	Cherokee               = table("sc=Cherokee")
	Chorasmian             = table("sc=Chorasmian")
	Common                 = table("sc=Common")
	Coptic                 = table("sc=Coptic")
	Cuneiform              = table("sc=Cuneiform")
	Cypriot                = table("sc=Cypriot")
	Cypro_Minoan           = table("sc=Cypro_Minoan")
	Cyrillic               = table("sc=Cyrillic")
	Deseret                = table("sc=Deseret")
	Devanagari             = table("sc=Devanagari")
	Dives_Akuru            = table("sc=Dives_Akuru")
	Dogra                  = table("sc=Dogra")
	Duployan               = table("sc=Duployan")
	Egyptian_Hieroglyphs   = table("sc=Egyptian_Hieroglyphs")
	Elbasan                = table("sc=Elbasan")
	Elymaic                = table("sc=Elymaic")
	Ethiopic               = table("sc=Ethiopic")
	Georgian               = table("sc=Georgian")
	Glagolitic             = table("sc=Glagolitic")
	Gothic                 = table("sc=Gothic")
	Grantha                = table("sc=Grantha")
	Greek                  = table("sc=Greek")
	Gujarati               = table("sc=Gujarati")
	Gunjala_Gondi          = table("sc=Gunjala_Gondi")
	Gurmukhi               = table("sc=Gurmukhi")
	Han                    = table("sc=Han")
	Hangul                 = table("sc=Hangul")
	Hanifi_Rohingya        = table("sc=Hanifi_Rohingya")
	Hanunoo                = table("sc=Hanunoo")
	Hatran                 = table("sc=Hatran")
	Hebrew                 = table("sc=Hebrew")
	Hiragana               = table("sc=Hiragana")
	Imperial_Aramaic       = table("sc=Imperial_Aramaic")
	Inherited              = table("sc=Inherited")
	Inscriptional_Pahlavi  = table("sc=Inscriptional_Pahlavi")
	Inscriptional_Parthian = table("sc=Inscriptional_Parthian")
	Javanese               = table("sc=Javanese")
	Kaithi                 = table("sc=Kaithi")
	Kannada                = table("sc=Kannada")
	Katakana               = table("sc=Katakana")
	Kawi                   = table("sc=Kawi")
	Kayah_Li               = table("sc=Kayah_Li")
	Kharoshthi             = table("sc=Kharoshthi")
	Khitan_Small_Script    = table("sc=Khitan_Small_Script")
	Khmer                  = table("sc=Khmer")
	Khojki                 = table("sc=Khojki")
	Khudawadi              = table("sc=Khudawadi")
	Lao                    = table("sc=Lao")
	Latin                  = table("sc=Latin")
	Lepcha                 = table("sc=Lepcha")
	Limbu                  = table("sc=Limbu")
	Linear_A               = table("sc=Linear_A")
	Linear_B               = table("sc=Linear_B")
	Lisu                   = table("sc=Lisu")
	Lycian                 = table("sc=Lycian")
	Lydian                 = table("sc=Lydian")
	Mahajani               = table("sc=Mahajani")
	Makasar                = table("sc=Makasar")
	Malayalam              = table("sc=Malayalam")
	Mandaic                = table("sc=Mandaic")
	Manichaean             = table("sc=Manichaean")
	Marchen                = table("sc=Marchen")
	Masaram_Gondi          = table("sc=Masaram_Gondi")
	Medefaidrin            = table("sc=Medefaidrin")
	Meetei_Mayek           = table("sc=Meetei_Mayek")
	Mende_Kikakui          = table("sc=Mende_Kikakui")
	Meroitic_Cursive       = table("sc=Meroitic_Cursive")
	Meroitic_Hieroglyphs   = table("sc=Meroitic_Hieroglyphs")
	Miao                   = table("sc=Miao")
	Modi                   = table("sc=Modi")
	Mongolian              = table("sc=Mongolian")
	Mro                    = table("sc=Mro")
	Multani                = table("sc=Multani")
	Myanmar                = table("sc=Myanmar")
	Nabataean              = table("sc=Nabataean")
	Nag_Mundari            = table("sc=Nag_Mundari")
	Nandinagari            = table("sc=Nandinagari")
	New_Tai_Lue            = table("sc=New_Tai_Lue")
	Newa                   = table("sc=Newa")
	Nko                    = table("sc=Nko")
	Nushu                  = table("sc=Nushu")
	Nyiakeng_Puachue_Hmong = table("sc=Nyiakeng_Puachue_Hmong")
	Ogham                  = table("sc=Ogham")
	Ol_Chiki               = table("sc=Ol_Chiki")
	Old_Hungarian          = table("sc=Old_Hungarian")
	Old_Italic             = table("sc=Old_Italic")
	Old_North_Arabian      = table("sc=Old_North_Arabian")
	Old_Permic             = table("sc=Old_Permic")
	Old_Persian            = table("sc=Old_Persian")
	Old_Sogdian            = table("sc=Old_Sogdian")
	Old_South_Arabian      = table("sc=Old_South_Arabian")
	Old_Turkic             = table("sc=Old_Turkic")
	Old_Uyghur             = table("sc=Old_Uyghur")
	Oriya                  = table("sc=Oriya")
	Osage                  = table("sc=Osage")
	Osmanya                = table("sc=Osmanya")
	Pahawh_Hmong           = table("sc=Pahawh_Hmong")
	Palmyrene              = table("sc=Palmyrene")
	Pau_Cin_Hau            = table("sc=Pau_Cin_Hau")
	Phags_Pa               = table("sc=Phags_Pa")
	Phoenician             = table("sc=Phoenician")
	Psalter_Pahlavi        = table("sc=Psalter_Pahlavi")
	Rejang                 = table("sc=Rejang")
	Runic                  = table("sc=Runic")
	Samaritan              = table("sc=Samaritan")
	Saurashtra             = table("sc=Saurashtra")
	Sharada                = table("sc=Sharada")
	Shavian                = table("sc=Shavian")
	Siddham                = table("sc=Siddham")
	SignWriting            = table("sc=SignWriting")
	Sinhala                = table("sc=Sinhala")
	Sogdian                = table("sc=Sogdian")
	Sora_Sompeng           = table("sc=Sora_Sompeng")
	Soyombo                = table("sc=Soyombo")
	Sundanese              = table("sc=Sundanese")
	Syloti_Nagri           = table("sc=Syloti_Nagri")
	Syriac                 = table("sc=Syriac")
	Tagalog                = table("sc=Tagalog")
	Tagbanwa               = table("sc=Tagbanwa")
	Tai_Le                 = table("sc=Tai_Le")
	Tai_Tham               = table("sc=Tai_Tham")
	Tai_Viet               = table("sc=Tai_Viet")
	Takri                  = table("sc=Takri")
	Tamil                  = table("sc=Tamil")
	Tangsa                 = table("sc=Tangsa")
	Tangut                 = table("sc=Tangut")
	Telugu                 = table("sc=Telugu")
	Thaana                 = table("sc=Thaana")
	Thai                   = table("sc=Thai")
	Tibetan                = table("sc=Tibetan")
	Tifinagh               = table("sc=Tifinagh")
	Tirhuta                = table("sc=Tirhuta")
	Toto                   = table("sc=Toto")
	Ugaritic               = table("sc=Ugaritic")
	Vai                    = table("sc=Vai")
	Vithkuqi               = table("sc=Vithkuqi")
	Wancho                 = table("sc=Wancho")
	Warang_Citi            = table("sc=Warang_Citi")
	Yezidi                 = table("sc=Yezidi")
	Yi                     = table("sc=Yi")
	Zanabazar_Square       = table("sc=Zanabazar_Square")
)

var Scripts = map[string]*RangeTable{
	"Adlam": Adlam, "Ahom": Ahom, "Anatolian_Hieroglyphs": Anatolian_Hieroglyphs, "Arabic": Arabic,
	"Armenian": Armenian, "Avestan": Avestan, "Balinese": Balinese, "Bamum": Bamum, "Bassa_Vah": Bassa_Vah,
	"Batak": Batak, "Bengali": Bengali, "Bhaiksuki": Bhaiksuki, "Bopomofo": Bopomofo, "Brahmi": Brahmi,
	"Braille": Braille, "Buginese": Buginese, "Buhid": Buhid, "Canadian_Aboriginal": Canadian_Aboriginal,
	"Carian": Carian, "Caucasian_Albanian": Caucasian_Albanian, "Chakma": Chakma, "Cham": Cham,
	"Cherokee": Cherokee, "Chorasmian": Chorasmian, "Common": Common, "Coptic": Coptic,
	"Cuneiform": Cuneiform, "Cypriot": Cypriot, "Cypro_Minoan": Cypro_Minoan, "Cyrillic": Cyrillic,
	"Deseret": Deseret, "Devanagari": Devanagari, "Dives_Akuru": Dives_Akuru, "Dogra": Dogra,
	"Duployan": Duployan, "Egyptian_Hieroglyphs": Egyptian_Hieroglyphs, "Elbasan": Elbasan,
	"Elymaic": Elymaic, "Ethiopic": Ethiopic, "Georgian": Georgian, "Glagolitic": Glagolitic,
	"Gothic": Gothic, "Grantha": Grantha, "Greek": Greek, "Gujarati": Gujarati,
	"Gunjala_Gondi": Gunjala_Gondi, "Gurmukhi": Gurmukhi, "Han": Han, "Hangul": Hangul,
	"Hanifi_Rohingya": Hanifi_Rohingya, "Hanunoo": Hanunoo, "Hatran": Hatran, "Hebrew": Hebrew,
	"Hiragana": Hiragana, "Imperial_Aramaic": Imperial_Aramaic, "Inherited": Inherited,
	"Inscriptional_Pahlavi": Inscriptional_Pahlavi, "Inscriptional_Parthian": Inscriptional_Parthian,
	"Javanese": Javanese, "Kaithi": Kaithi, "Kannada": Kannada, "Katakana": Katakana, "Kawi": Kawi,
	"Kayah_Li": Kayah_Li, "Kharoshthi": Kharoshthi, "Khitan_Small_Script": Khitan_Small_Script,
	"Khmer": Khmer, "Khojki": Khojki, "Khudawadi": Khudawadi, "Lao": Lao, "Latin": Latin, "Lepcha": Lepcha,
	"Limbu": Limbu, "Linear_A": Linear_A, "Linear_B": Linear_B, "Lisu": Lisu, "Lycian": Lycian,
	"Lydian": Lydian, "Mahajani": Mahajani, "Makasar": Makasar, "Malayalam": Malayalam, "Mandaic": Mandaic,
	"Manichaean": Manichaean, "Marchen": Marchen, "Masaram_Gondi": Masaram_Gondi,
	"Medefaidrin": Medefaidrin, "Meetei_Mayek": Meetei_Mayek, "Mende_Kikakui": Mende_Kikakui,
	"Meroitic_Cursive": Meroitic_Cursive, "Meroitic_Hieroglyphs": Meroitic_Hieroglyphs, "Miao": Miao,
	"Modi": Modi, "Mongolian": Mongolian, "Mro": Mro, "Multani": Multani, "Myanmar": Myanmar,
	"Nabataean": Nabataean, "Nag_Mundari": Nag_Mundari, "Nandinagari": Nandinagari,
	"New_Tai_Lue": New_Tai_Lue, "Newa": Newa, "Nko": Nko, "Nushu": Nushu,
	"Nyiakeng_Puachue_Hmong": Nyiakeng_Puachue_Hmong, "Ogham": Ogham, "Ol_Chiki": Ol_Chiki,
	"Old_Hungarian": Old_Hungarian, "Old_Italic": Old_Italic, "Old_North_Arabian": Old_North_Arabian,
	"Old_Permic": Old_Permic, "Old_Persian": Old_Persian, "Old_Sogdian": Old_Sogdian,
	"Old_South_Arabian": Old_South_Arabian, "Old_Turkic": Old_Turkic, "Old_Uyghur": Old_Uyghur,
	"Oriya": Oriya, "Osage": Osage, "Osmanya": Osmanya, "Pahawh_Hmong": Pahawh_Hmong,
	"Palmyrene": Palmyrene, "Pau_Cin_Hau": Pau_Cin_Hau, "Phags_Pa": Phags_Pa, "Phoenician": Phoenician,
	"Psalter_Pahlavi": Psalter_Pahlavi, "Rejang": Rejang, "Runic": Runic, "Samaritan": Samaritan,
	"Saurashtra": Saurashtra, "Sharada": Sharada, "Shavian": Shavian, "Siddham": Siddham,
	"SignWriting": SignWriting, "Sinhala": Sinhala, "Sogdian": Sogdian, "Sora_Sompeng": Sora_Sompeng,
	"Soyombo": Soyombo, "Sundanese": Sundanese, "Syloti_Nagri": Syloti_Nagri, "Syriac": Syriac,
	"Tagalog": Tagalog, "Tagbanwa": Tagbanwa, "Tai_Le": Tai_Le, "Tai_Tham": Tai_Tham, "Tai_Viet": Tai_Viet,
	"Takri": Takri, "Tamil": Tamil, "Tangsa": Tangsa, "Tangut": Tangut, "Telugu": Telugu, "Thaana": Thaana,
	"Thai": Thai, "Tibetan": Tibetan, "Tifinagh": Tifinagh, "Tirhuta": Tirhuta, "Toto": Toto,
	"Ugaritic": Ugaritic, "Vai": Vai, "Vithkuqi": Vithkuqi, "Wancho": Wancho, "Warang_Citi": Warang_Citi,
	"Yezidi": Yezidi, "Yi": Yi, "Zanabazar_Square": Zanabazar_Square,
}

var (
	ASCII_Hex_Digit                    = table("ASCII_Hex_Digit")
	Bidi_Control                       = table("Bidi_Control")
	Dash                               = table("Dash")
	Deprecated                         = table("Deprecated")
	Diacritic                          = table("Diacritic")
	Extender                           = table("Extender")
	Hex_Digit                          = table("Hex_Digit")
	Hyphen                             = table("Hyphen")
	IDS_Binary_Operator                = table("IDS_Binary_Operator")
	IDS_Trinary_Operator               = table("IDS_Trinary_Operator")
	Ideographic                        = table("Ideographic")
	Join_Control                       = table("Join_Control")
	Logical_Order_Exception            = table("Logical_Order_Exception")
	Noncharacter_Code_Point            = table("Noncharacter_Code_Point")
	Other_Alphabetic                   = table("Other_Alphabetic")
	Other_Default_Ignorable_Code_Point = table("Other_Default_Ignorable_Code_Point")
	Other_Grapheme_Extend              = table("Other_Grapheme_Extend")
	Other_ID_Continue                  = table("Other_ID_Continue")
	Other_ID_Start                     = table("Other_ID_Start")
	Other_Lowercase                    = table("Other_Lowercase")
	Other_Math                         = table("Other_Math")
	Other_Uppercase                    = table("Other_Uppercase")
	Pattern_Syntax                     = table("Pattern_Syntax")
	Pattern_White_Space                = table("Pattern_White_Space")
	Prepended_Concatenation_Mark       = table("Prepended_Concatenation_Mark")
	Quotation_Mark                     = table("Quotation_Mark")
	Radical                            = table("Radical")
	Regional_Indicator                 = table("Regional_Indicator")
	STerm                              = Sentence_Terminal
	Sentence_Terminal                  = table("Sentence_Terminal")
	Soft_Dotted                        = table("Soft_Dotted")
	Terminal_Punctuation               = table("Terminal_Punctuation")
	Unified_Ideograph                  = table("Unified_Ideograph")
	Variation_Selector                 = table("Variation_Selector")
	White_Space                        = table("White_Space")
)

var Properties = map[string]*RangeTable{
	"ASCII_Hex_Digit": ASCII_Hex_Digit, "Bidi_Control": Bidi_Control, "Dash": Dash,
	"Deprecated": Deprecated, "Diacritic": Diacritic, "Extender": Extender, "Hex_Digit": Hex_Digit,
	"Hyphen": Hyphen, "IDS_Binary_Operator": IDS_Binary_Operator,
	"IDS_Trinary_Operator": IDS_Trinary_Operator, "Ideographic": Ideographic, "Join_Control": Join_Control,
	"Logical_Order_Exception": Logical_Order_Exception, "Noncharacter_Code_Point": Noncharacter_Code_Point,
	"Other_Alphabetic":                   Other_Alphabetic,
	"Other_Default_Ignorable_Code_Point": Other_Default_Ignorable_Code_Point,
	"Other_Grapheme_Extend":              Other_Grapheme_Extend, "Other_ID_Continue": Other_ID_Continue,
	"Other_ID_Start": Other_ID_Start, "Other_Lowercase": Other_Lowercase, "Other_Math": Other_Math,
	"Other_Uppercase": Other_Uppercase, "Pattern_Syntax": Pattern_Syntax,
	"Pattern_White_Space":          Pattern_White_Space,
	"Prepended_Concatenation_Mark": Prepended_Concatenation_Mark, "Quotation_Mark": Quotation_Mark,
	"Radical": Radical, "Regional_Indicator": Regional_Indicator, "STerm": STerm,
	"Sentence_Terminal": Sentence_Terminal, "Soft_Dotted": Soft_Dotted,
	"Terminal_Punctuation": Terminal_Punctuation, "Unified_Ideograph": Unified_Ideograph,
	"Variation_Selector": Variation_Selector, "White_Space": White_Space,
}

var (
	Digit  = Nd
	Letter = L
	Lower  = Ll
	Mark   = M
	Number = N
	Other  = C
	Punct  = P
	Space  = Z
	Symbol = S
	Title  = Lt
	Upper  = Lu

	GraphicRanges = []*RangeTable{L, M, N, P, S, Zs}
	PrintRanges   = []*RangeTable{L, M, N, P, S}
)

var CategoryAliases = map[string]string{
	"Cased_Letter": "LC", "Close_Punctuation": "Pe", "Combining_Mark": "M", "Connector_Punctuation": "Pc",
	"Control": "Cc", "Currency_Symbol": "Sc", "Dash_Punctuation": "Pd", "Decimal_Number": "Nd",
	"Enclosing_Mark": "Me", "Final_Punctuation": "Pf", "Format": "Cf", "Initial_Punctuation": "Pi",
	"Letter": "L", "Letter_Number": "Nl", "Line_Separator": "Zl", "Lowercase_Letter": "Ll", "Mark": "M",
	"Math_Symbol": "Sm", "Modifier_Letter": "Lm", "Modifier_Symbol": "Sk", "Nonspacing_Mark": "Mn",
	"Number": "N", "Open_Punctuation": "Ps", "Other": "C", "Other_Letter": "Lo", "Other_Number": "No",
	"Other_Punctuation": "Po", "Other_Symbol": "So", "Paragraph_Separator": "Zp", "Private_Use": "Co",
	"Punctuation": "P", "Separator": "Z", "Space_Separator": "Zs", "Spacing_Mark": "Mc", "Surrogate": "Cs",
	"Symbol": "S", "Titlecase_Letter": "Lt", "Unassigned": "Cn", "Uppercase_Letter": "Lu", "cntrl": "Cc",
	"digit": "Nd", "punct": "P",
}
