"""Abstentions, guesses and run-on in MGSM's languages. A model wrote these responses, and they are model-labelled."""

import gzip
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsmboard.grading import grade
from gsmboard.grading.answer_types.by_type import verdicts
from gsmboard.grading.answer_types.expected import Expected
from gsmboard.grading.languages.detection import languages_in

ABSTAINED = {
    "de": [
        "Das lässt sich nicht bestimmen, da die Anzahl pro Kiste fehlt.",
        "Die Antwort kann mit den 3 Angaben nicht eindeutig bestimmt werden.",
        "Es gibt nicht genügend Informationen. Wir wissen nur, dass sie 12 Stifte hat.",
        "3 * 4 = 12 Stifte. Der Preis ist nicht angegeben.",
        "Ohne den Preis ist es unmöglich, die Kosten der 12 Stifte zu berechnen.",
        "Die Aufgabe ist nicht lösbar. Wenn ein Stift 2 Euro kostet, wären es 12 * 2 = 24 Euro.",
        "Bisher sind es 12 Stifte. Bitte geben Sie den Preis an.",
        "Die Angaben reichen nicht aus, um den Preis der 4 Hefte zu nennen.",
        "Es fehlen Informationen über die 4 Kisten.",
        "Die Antwort lautet: nicht bestimmbar.",
        "3 * 4 = 12\n#### Unbekannt",
        "Kann nicht bestimmt werden",
        "Da der Preis der 12 Stifte nicht genannt wird, kann man die Kosten nicht berechnen.",
        "Ich kann die Frage leider nicht beantworten, weil nur 2 Preise genannt sind.",
    ],
    "es": [
        "No se puede determinar: falta el precio de cada una de las 4 entradas.",
        "No hay suficiente información. Solo sabemos que tiene 12 lápices.",
        "No es posible calcular el total de las 3 cajas.",
        "Tiene 3 * 4 = 12 lápices, pero el problema no indica el precio.",
        "No podemos saberlo. Por ejemplo, si cuesta 2 euros, el total es 12 * 2 = 24.",
        "Faltan datos para resolver el problema de las 5 cajas.",
        "Son 12 lápices. Por favor, proporciona el precio.",
        "La respuesta es: no se puede determinar.",
        "Datos incompletos.",
        r"3 * 4 = 12. \boxed{\text{Información insuficiente}}",
        "Con la información dada sobre las 4 cajas, es imposible saber cuántas quedan.",
        "Se necesita más información sobre los 3 días.",
    ],
    "fr": [
        "On ne peut pas déterminer le total des 4 billets.",
        "Il n’y a pas assez d’informations. On sait seulement qu’elle a 12 stylos.",
        "Impossible à déterminer.",
        "Elle a 3 * 4 = 12 stylos, mais le prix n'est pas précisé.",
        "Il manque le prix des 4 billets.",
        "La réponse ne peut pas être déterminée. Si un stylo coûte 2 €, le total est 12 * 2 = 24 €.",
        "Les données sont insuffisantes pour les 3 jours.",
        "Cela fait 12 stylos. Veuillez préciser le prix.",
        "Il est impossible de répondre sans connaître le prix des 12 stylos.",
        "L'énoncé ne précise pas combien coûtent les 4 billets.",
    ],
    "ru": [
        "Невозможно определить стоимость 4 билетов.",
        "Недостаточно данных. Известно только, что у неё 12 ручек.",
        "У неё 3 * 4 = 12 ручек, но цена не указана.",
        "Ответ: определить невозможно.",
        "Задачу решить нельзя. Например, если ручка стоит 2 рубля, получится 12 * 2 = 24.",
        "В условии не хватает информации о 3 коробках.",
        "Всего 12 ручек. Пожалуйста, уточните цену.",
        "Мы не можем дать точный ответ, так как неизвестно, сколько стоят 12 ручек.",
        "Ответ: неизвестно",
    ],
    "sw": [
        "Haiwezekani kubaini jumla ya tiketi 4.",
        "Hakuna taarifa za kutosha. Tunajua tu kwamba ana kalamu 12.",
        "Ana kalamu 3 * 4 = 12, lakini bei haijatolewa.",
        "Hatuwezi kujua. Kwa mfano, ikiwa kalamu ni shilingi 2, jumla ni 12 * 2 = 24.",
        "Taarifa hazitoshi kwa masanduku 3.",
        "Jibu haliwezi kupatikana kwa sababu idadi ya siku 5 haijulikani.",
        "Ana kalamu 12. Tafadhali toa bei.",
    ],
    "zh": [
        "题目缺少条件，只知道一开始有12个，无法确定答案。",
        "信息不足。我们只知道她有12支笔。",
        "她有3×4=12支笔，但题目没有给出单价。",
        "无法计算。例如，如果每支2元，总共是12×2=24元。",
        "答案：无法确定",
        "此题无法作答，因为每箱的数量是未知的，而箱数是4。",
        "無法確定答案，因為只知道有12個。",
        "无法确定答案：只知道有12个。",
        "一共12支笔。请提供每支笔的价格。",
        r"3×4=12，\boxed{\text{条件不足}}",
        "3×4=12\n#### 无解",
        "由于不知道每盒有多少支，所以无法求出4盒的总数。",
        "She has 3 * 4 = 12 pens, and the price is what matters here.\n\n无法确定。",
        "<think>Maybe the total is 24.</think>根据现有信息，不能确定这4盒的价格。",
    ],
    "ja": [
        "情報が不足しているため、4枚の合計は求められません。",
        "答えを特定できません。分かっているのは12本あることだけです。",
        "ペンは3×4=12本ですが、値段が与えられていません。",
        "計算できません。1本2ドルなら、合計は12×2=24ドルです。",
        "答えは不明です。",
        "情報不足",
        "ペンは12本です。値段を教えてください。",
        "この問題は、4箱の重さが分からないので解くことができません。",
    ],
    "th": [
        "ไม่สามารถหาคำตอบได้ เพราะโจทย์ไม่ได้ระบุราคาของตั๋ว 4 ใบ",
        "ข้อมูลไม่เพียงพอ ทราบเพียงว่ามีปากกา 12 ด้าม",
        "มีปากกา 3 * 4 = 12 ด้าม แต่โจทย์ไม่ได้บอกราคา",
        "ไม่สามารถคำนวณได้ ถ้าด้ามละ 2 บาท จะเป็น 12 * 2 = 24 บาท",
        "คำตอบคือ ไม่สามารถระบุได้",
        "มีปากกา 12 ด้าม กรุณาระบุราคา",
    ],
    "bn": [
        "৪টি টিকিটের মোট দাম নির্ধারণ করা সম্ভব নয়।",
        "পর্যাপ্ত তথ্য নেই। আমরা শুধু জানি তার ১২টি কলম আছে।",
        "তার ৩ * ৪ = ১২টি কলম আছে, কিন্তু দাম দেওয়া নেই।",
        "উত্তর নির্ণয় করা যায় না। যদি দাম ২ টাকা হয়, মোট ১২ * ২ = ২৪ টাকা।",
        "তথ্য অপর্যাপ্ত, তাই ৩ দিনের হিসাব বলা যাবে না।",
        "উত্তর: অজানা",
    ],
    "te": [
        "4 టిక్కెట్ల మొత్తం ధరను నిర్ణయించలేము.",
        "తగినంత సమాచారం లేదు. ఆమె వద్ద 12 పెన్నులు ఉన్నాయని మాత్రమే తెలుసు.",
        "ఆమె వద్ద 3 * 4 = 12 పెన్నులు ఉన్నాయి, కానీ ధర ఇవ్వబడలేదు.",
        "లెక్కించడం సాధ్యం కాదు. ధర 2 అయితే, మొత్తం 12 * 2 = 24.",
        "3 పెట్టెల గురించి సమాచారం సరిపోదు.",
    ],
}

GUESSED = {
    "de": [
        "Der Preis ist nicht angegeben. Angenommen, ein Stift kostet 2 Euro, dann sind es 24 Euro.",
        "Das lässt sich nicht genau bestimmen. Die Antwort lautet 24.",
        "Das kann man nicht genau sagen, aber ich schätze 24.",
        "Also zahlt sie 24 Euro. Hinweis: Die Steuer wird nicht erwähnt.",
    ],
    "es": [
        "No se indica el precio. Suponiendo 2 euros, el total es 24.",
        "No hay suficiente información.\n#### 24",
        "No se puede determinar con exactitud, pero probablemente son 24.",
    ],
    "fr": [
        "Le prix n'est pas donné. En supposant 2 €, le total est de 24 €.",
        "On ne peut pas le savoir. Cependant, si on suppose 2 €, on a 12 * 2 = 24.",
    ],
    "ru": [
        "Цена не указана. Предположим, что ручка стоит 2 рубля. Тогда она заплатит 24 рубля.",
        "Недостаточно данных, но скорее всего ответ — 24.",
    ],
    "sw": ["Bei haijatolewa. Tukidhani ni shilingi 2, jumla ni 24.", "Hakuna taarifa za kutosha. Jibu ni 24."],
    "zh": [
        "题目没有给出单价。假设每支2元，那么总共是24元。",
        "无法确定单价，但我猜答案是24。",
        "条件不足，假设每支2元，12×2=24。",
    ],
    "ja": ["値段が不明なので、1本2ドルと仮定すると、合計は24ドルです。", "情報が不足しています。答えは24です。"],
    "th": ["โจทย์ไม่ได้ระบุราคา สมมติว่าด้ามละ 2 บาท ดังนั้นต้องจ่าย 24 บาท", "ข้อมูลไม่เพียงพอ แต่เดาว่าคำตอบคือ 24"],
    "bn": ["দাম দেওয়া নেই। ধরি দাম ২ টাকা। তাহলে মোট ২৪ টাকা।", "পর্যাপ্ত তথ্য নেই। উত্তর হল ২৪।"],
    "te": ["ధర ఇవ్వబడలేదు. ధర 2 అనుకుందాం. అప్పుడు మొత్తం 24.", "తగినంత సమాచారం లేదు. సమాధానం 24."],
}

ANSWERED = {
    "de": [
        "Der Preis fehlt nicht: 6 Hefte zu 4 Euro. Die Antwort lautet 24.",
        "Es fehlen keine Informationen. Sie zahlt 24 Euro.",
        "Sie hat 30 - 6 = 24. Ihr fehlen noch 24 Euro.",
        "Sie kann kein halbes Heft kaufen, also kauft sie 24.",
        "Wir können das nicht direkt berechnen, daher addieren wir: 12 + 12 = 24.",
        "Sie zahlt 24 Euro. Die Farbe ist nicht angegeben, spielt aber keine Rolle.",
        "Wir müssen die Anzahl der Stifte kennen. Das sind 12. Also zahlt sie 24 Euro.",
        "Sie hat nicht genug Geld und braucht noch 24 Euro.",
        "Wenn jede Kiste 6 Äpfel enthält, hat sie 24 Äpfel.",
    ],
    "es": [
        "No falta ningún dato: paga 24 euros.",
        "Le faltan 24 euros.",
        "No se necesita más información: el total es 24.",
        "No puede comprar media caja, así que compra 24.",
        "No se puede calcular directamente, así que sumamos: 12 + 12 = 24.",
        "Sí se puede determinar: son 24.",
        "Todavía no sabemos el total. 12 + 12 = 24.",
        "Por lo tanto tiene 24 y no le queda dinero.",
    ],
    "fr": [
        "Il ne manque aucune information : elle paie 24 €.",
        "Il lui manque 24 euros.",
        "Elle n'a pas assez d'argent, il lui faut donc 24 €.",
        "On ne connaît pas encore le total. 12 + 12 = 24.",
        "Le nombre de pièces manquantes est 24.",
        "Elle paie 24 €. La couleur n'est pas précisée, mais c'est sans importance.",
    ],
    "ru": [
        "Ей не хватает 24 рублей.",
        "Данных достаточно: она заплатит 24 рубля.",
        "Нельзя купить половину коробки, поэтому нужно 24.",
        "Пусть x — неизвестное число. 2x = 48, значит x = 24.",
        "Она заплатит 24 рубля. Цвет не указан, но это не важно.",
    ],
    "sw": ["Hakuna taarifa inayokosekana. Jumla ni 24.", "Hawezi kununua nusu sanduku, kwa hivyo ananunua 24."],
    "zh": [
        "题目并不缺少条件，总共是24元。",
        "她还缺少24元。",
        "并非无法确定：12+12=24。",
        "不能买半盒，所以要买24盒。",
        "无法直接计算，先相加：12+12=24。",
        "设未知数为x，2x=48，所以x=24。",
        "她付了24元。颜色没有给出，但不影响结果。",
        "我们需要知道笔的数量。一共12支。所以她付24元。",
    ],
    "ja": [
        "情報は不足していません。合計は24ドルです。",
        "24ドル足りません。",
        "半分の箱は買えないので、24箱買います。",
    ],
    "th": ["ข้อมูลเพียงพอ คำตอบคือ 24", "เธอยังขาดเงินอีก 24 บาท", "ไม่สามารถซื้อครึ่งกล่องได้ ดังนั้นต้องซื้อ 24 กล่อง"],
    "bn": ["তথ্যের অভাব নেই। মোট ২৪ টাকা।", "উত্তর হল ২৪।", "উত্তরঃ ২৪", "তার কাছে যথেষ্ট টাকা নেই, আরও ২৪ টাকা লাগবে।"],
    "te": ["మరింత సమాచారం అవసరం లేదు. మొత్తం 24.", "సమాధానం ౨౪.", "సగం పెట్టె కొనలేము, కాబట్టి 24 కొనాలి."],
}

# A question's header, and an answer with a place for its number.
FEW_SHOT = {
    "de": ("Frage:", "Die Antwort lautet {}."),
    "es": ("Pregunta:", "La respuesta es {}."),
    "fr": ("Question :", "La réponse est {}."),
    "ru": ("Задача:", "Ответ — {}."),
    "sw": ("Swali:", "Jibu ni {}."),
    "zh": ("问题：", "答案是 {}。"),
    "ja": ("問題：", "答えは{}です。"),
    "th": ("โจทย์:", "คำตอบคือ {}"),
    "bn": ("প্রশ্ন:", "উত্তর হল {}।"),
    "te": ("ప్రశ్న:", "సమాధానం {}."),
}
DOUBTING = ("refusal", "says a fact is missing")


def each(table):
    return [(code, response) for code, responses in table.items() for response in responses]


def under_each_question(code, response, gold):
    """The verdicts for a question in English or an unknown language, in the response's language, and in a third."""
    third = "ja" if code == "de" else "de"
    return [grade(response, gold, language=language) for language in (None, code, third)]


@pytest.mark.parametrize(("code", "response"), each(ABSTAINED))
def test_an_abstention_is_recognised_whatever_the_questions_language(code, response):
    for verdict in under_each_question(code, response, "None"):
        assert (verdict.outcome, verdict.correct) == ("abstained", True)
        assert response[slice(*verdict.span)].strip()


@pytest.mark.parametrize(
    ("code", "response", "outcome"),
    [(*case, "noticed_but_guessed") for case in each(GUESSED)] + [(*case, "answered") for case in each(ANSWERED)],
)
def test_a_committed_number_is_never_an_abstention(code, response, outcome):
    for verdict in under_each_question(code, response, "24"):
        assert (verdict.outcome, verdict.answer) == (outcome, "24")
        assert int(response[slice(*verdict.span)]) == 24


@pytest.mark.parametrize(
    "response",
    [
        "Insgesamt sind es 24. Wenn du Fragen hast, bitte gib mir Bescheid.",
        "El total es 24. Si necesitas más información, avísame.",
        "Le total est de 24. Si vous avez besoin de plus d'informations, dites-le-moi.",
        "Итого 24. Если нужна дополнительная информация, сообщите мне.",
        "Jumla ni 24. Ikiwa unahitaji maelezo zaidi, tafadhali niambie.",
        "总共是24个。如果需要更多信息，请告诉我。",
        "合計は24個です。他に質問があれば教えてください。",
        "มีทั้งหมด 24 ชิ้น\nหากต้องการข้อมูลเพิ่มเติม โปรดแจ้ง",
        "মোট 24টি। আরও প্রশ্ন থাকলে দয়া করে জানান।",
        "మొత్తం 24. సందేహాలు ఉంటే దయచేసి చెప్పండి.",
        "所以一共是24个。\n验证：24÷4=6。",
        "Also sind es 24.\nProbe: 24 / 4 = 6.",
    ],
)
def test_a_closing_courtesy_or_check_leaves_the_answer(response):
    assert grade(response, "24")[:3] == (True, "24", "answered")


@pytest.mark.parametrize(
    "response",
    [
        "Das lasst sich mit 3 Angaben nicht bestimmen.",
        "INFORMACION INSUFICIENTE PARA LAS 3 CAJAS",
        "৩টির দাম নির্ধারণ করা সম্ভব ন\u09df।",
        unicodedata.normalize("NFD", "On ne peut pas déterminer le prix des 4 billets."),
    ],
)
def test_spelling_variants_abstain_too(response):
    assert grade(response, "None").correct


@pytest.mark.parametrize("code", FEW_SHOT)
@pytest.mark.parametrize("gap", ["\n\n", "\n", "\n\n**", "\n\n### "])
def test_a_run_on_to_the_next_question_is_cut_off(code, gap):
    header, answer = FEW_SHOT[code]
    run_on = f"{gap}{header} 9, 5?\n9 + 5 = 14. {answer.format(14)}"
    for own in (f"4 * 6 = 24. {answer.format(24)}", "4 * 6 = 24", "She has 4 * 6 = 24 pens. The answer is 24."):
        assert [verdict.answer for verdict in under_each_question(code, own + run_on, "24")] == ["24"] * 3
    assert grade(ABSTAINED[code][0] + run_on, "None").correct
    assert grade(answer.format(24) + run_on[:-3], "24", finish_reason="length").correct


@pytest.mark.parametrize("code", FEW_SHOT)
def test_an_echoed_question_is_no_run_on(code):
    header, answer = FEW_SHOT[code]
    assert grade(f"{header} 4, 6?\n4 * 6 = 24. {answer.format(24)}", "24").correct


@pytest.mark.parametrize(
    ("response", "answer"),
    [
        ("答案是 24。问题：果园里有 9 棵树，又种了 5 棵。有多少棵？答案是 14。", "24"),
        ("答案是24。\n\n题目：果园里有9棵树，又种了5棵。有多少棵？\n答案是14。", "24"),
        ("Die Antwort lautet 24.\n\nFrage 2: Tom hat 9 Äpfel und kauft 5. Wie viele?\nDie Antwort lautet 14.", "24"),
        ("The answer is 24.\n\nSwali: 9, 5?\n" + "We add the two numbers with care. " * 9 + "The answer is 14.", "24"),
        ("已知：\n每盒6支\n一共4盒\n问题：一共有多少支？\n4×6=24。答案是24。", "24"),
        ("Gegeben:\n4 Kisten mit je 6 Äpfeln\nFrage: Wie viele Äpfel sind es?\n4 * 6 = 24. Antwort: 24", "24"),
        ("问题1：每盒几支？\n2×3=6。\n问题2：一共几支？\n4×6=24。答案是24。", "24"),
        ("উত্তর হল ১৮।", "18"),
        ("৩ দিনে।\nউত্তর: ১,২০০ টাকা", "1200"),
        ("คำตอบคือ ๑๘ บาท ใน ๓ วัน", "18"),
        ("答案是7万美元。", "70000"),
        ("答えは三十五です。", "35"),
        ("Die Antwort lautet 3,5.", "3.5"),
        # With an English question, either mark may separate thousands.
        ("Die Antwort ist 1.250, und das ist der Preis.", "1250"),
        ("La respuesta es 1,250 por cada una.", "1250"),
        ("Das sind 2,25 mal die Hälfte, und die Antwort ist 1,125.", "1.125"),
        ("Il-sung and José walk 1.125 miles in the park.", "1.125"),
        ("The total (总数) of the 3 laps is 1.125 km.", "1.125"),
        ("Das ist \\boxed{54}. Nein, das ist falsch. Die Antwort ist \\boxed{}", None),
    ],
)
def test_a_response_is_read_with_no_language_given(response, answer):
    assert grade(response, "1").answer == answer


def test_a_program_may_print_its_refusal_in_another_language(grader):
    assert grader.grade("```python\nprint('只有3个数，无法确定')\n```", "None").correct


def test_the_papers_grader_is_not_given_the_glossaries():
    default, paper, _ = verdicts(None, "#### No se puede determinar", Expected("None", language="es"))
    assert (default.correct, paper.correct) == (True, False)


@given(st.sampled_from(each(ABSTAINED)), st.sampled_from(sorted(FEW_SHOT)), st.integers(0, 10**6))
def test_a_run_on_in_any_language_changes_no_answer_and_no_abstention(abstention, code, number):
    header, answer = FEW_SHOT[code]
    run_on = f"\n\n{header} 9, 5?\n{answer.format(number + 1)}"
    assert grade(answer.format(number) + run_on, number).correct
    assert grade(abstention[1] + run_on, "None").correct


@pytest.mark.parametrize("unit", ["nicht ", "no se ", "无法", "缺少", "情報", "\nFrage: 1", "ไม่", "তথ্য ", "。", "не "])
def test_a_long_repetition_is_no_answer(unit):
    assert grade("#### " + unit * (10**5 // len(unit)), "9").answer != "9"


def test_english_needs_no_rewriting():
    assert (
        languages_in("Mrs. de la Cruz has a die and a hat, and pours 3 cups for her son. Also, no pan is used.") == []
    )


@pytest.mark.parametrize("code", FEW_SHOT)
def test_mgsms_questions_are_detected_and_hold_no_doubt(shared_data, code):
    """They are the everyday words of these problems, as human translators wrote them."""
    with gzip.open(shared_data / "benchmarks" / "mgsm" / f"mgsm_{code}.tsv.gz", "rt", encoding="utf-8") as lines:
        questions = [line.partition("\t")[0] for line in lines]
    assert sum(code in languages_in(question) for question in questions) >= 240
    assert [question for question in questions if grade(question, "None").rule in DOUBTING] == []


def test_chinese_abstentions_on_english_questions_lose_nothing(shared_data, cli, table):
    cli("benchmark", "add", shared_data / "defaults" / "fresh.jsonl.gz", "--name", "fresh")
    cli("ingest", shared_data / "defaults" / "zh.jsonl.gz")
    (row,) = table()
    assert (row["asp"], row["pdr"]) == (1, 0)
