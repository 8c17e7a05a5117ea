-- `::: question` and `::: exercise`, each of which ends with an `::: answer`.
-- HTML folds every answer, and the PDF and Word move it to the end. The notebook folds a question's
-- answer, and moves an exercise's to the end, where its code can run.

local pdf = quarto.doc.is_format("typst")
local notebook = quarto.doc.is_format("ipynb")
local word = quarto.doc.is_format("docx")
local exercises, questions = 0, 0
local solutions, answers = pandoc.Blocks({}), pandoc.Blocks({})

local function typst(code, ...)
  return pandoc.RawInline("typst", code:format(...))
end

local function page_link(label, words)
  return typst("#link(<%s>)[%s #context counter(page).at(<%s>).first()]", label, words, label)
end

local function anchor(label)
  return typst("#metadata(none)<%s>", label)
end

local function folded(answer, summary)
  local function html(code)
    -- A raw block would become a notebook cell of its own.
    return notebook and pandoc.Para(pandoc.RawInline("html", code)) or pandoc.RawBlock("html", code)
  end
  local opening = html('<details class="answer"><summary>' .. summary .. "</summary>")
  return pandoc.Blocks({ opening }) .. answer .. { html("</details>") }
end

-- Put words at the start of the first paragraph.
local function led_by(words, blocks)
  if not blocks[1] or blocks[1].t ~= "Para" then
    blocks:insert(1, pandoc.Para({}))
  end
  blocks[1].content = pandoc.Inlines({ pandoc.Strong(words), pandoc.Space() }) .. blocks[1].content
  return blocks
end

-- For the PDF: the task and its answer each give the other's page.
local function link_both_ways(task, answer, label, onward, back)
  local pointer = page_link("answer-" .. label, onward)
  local small = { typst(" #h(1fr)#box(text(size: 8.5pt)["), anchor(label), pointer, typst("])") }
  local paragraphs = task:filter(function(block)
    return block.t == "Para"
  end)
  if #paragraphs == 0 then
    task:insert(pandoc.Para(small))
  else
    paragraphs[#paragraphs].content:extend(small)
  end
  return led_by({ anchor("answer-" .. label), page_link(label, back), pandoc.Str(".") }, answer)
end

local function split(div)
  local task = div.content
  local last = task[#task]
  local answered = last and last.t == "Div" and last.classes:includes("answer")
  return task, answered and task:remove().content
end

local function question(div)
  questions = questions + 1
  local task, answer = split(div)
  if answer and pdf then
    local label, name = "question-" .. questions, "Answer " .. questions
    answers:extend(link_both_ways(task, answer, label, name .. ", on page", name .. ", for page"))
  elseif answer and word then
    task = led_by("Question " .. questions .. ".", task)
    answers:extend(led_by("Answer " .. questions .. ".", answer))
  elseif answer then
    task:extend(folded(answer, "Answer"))
  end
  return quarto.Callout({ type = "tip", title = "Check yourself", content = task, icon = false })
end

local function mark_solution(code)
  code.classes:insert("solution")
  return code
end

local function exercise(div)
  exercises = exercises + 1
  local name = "Exercise " .. exercises
  local task, answer = split(div)
  task = led_by(name .. ".", task)
  if not notebook then -- a web page has a button in place of the check, and no matplotlib
    task = task:walk({
      CodeBlock = function(code)
        return (code.classes:includes("check") or code.classes:includes("plot")) and {} or nil
      end,
    })
  end
  if answer and pdf then
    local label = "exercise-" .. exercises
    solutions:extend(link_both_ways(task, answer, label, "Solution on page", name .. ", from page"))
    task:insert(1, pandoc.RawBlock("typst", "#block(breakable: false)["))
    task:insert(pandoc.RawBlock("typst", "]"))
  elseif answer and (notebook or word) then
    solutions:extend(led_by(name .. ".", answer:walk({ CodeBlock = mark_solution })))
  elseif answer then
    task:extend(folded(answer, "Solution"))
  end
  div.content = task
  return div
end

local function append(doc, title, blocks)
  if #blocks > 0 then
    local id = title:lower():gsub("%A", "-")
    doc.blocks:insert(pandoc.Header(1, title, pandoc.Attr(id, { "unnumbered" })))
    doc.blocks:extend(blocks)
  end
end

return {
  Div = function(div)
    if div.classes:includes("question") then
      return question(div)
    elseif div.classes:includes("exercise") then
      return exercise(div)
    end
  end,
  Pandoc = function(doc)
    append(doc, "Answers to the questions", answers)
    append(doc, "Solutions to the exercises", solutions)
    return doc
  end,
}
