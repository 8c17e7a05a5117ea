-- With MathML, Quarto puts an equation's number inside the formula, where a phone cuts it off.

local function number_apart(span)
  local maths = span.content[1]
  if span.identifier:match("^eq%-") and maths and maths.t == "Math" then
    local formula, number = maths.text:match("^(.*)\\qquad(%b())%s*$")
    if formula then
      span.content = { pandoc.Math("DisplayMath", formula), pandoc.Span(number) }
      span.classes:insert("equation")
      return span
    end
  end
end

return { Span = quarto.doc.is_format("html") and number_apart or nil }
