-- Layout that differs by format: rows of panels, boxes, and where solutions go.

local pdf = quarto.doc.is_format("typst")
local solutions = pandoc.Blocks({})
local exercises = 0

local function typst(code)
  return pandoc.RawBlock("typst", code)
end

local function html(code)
  return pandoc.RawBlock("html", code)
end

local function panels(div)
  local cells = {}
  div:walk({
    Image = function(image)
      local alt = image.attributes["fig-alt"]
      table.insert(cells, string.format("image(%q, alt: %q, width: 100%%)", image.src, alt))
    end,
  })
  return typst("#panels(" .. table.concat(cells, ", ") .. ")")
end

-- A solution is folded under its exercise in HTML, and moved to an appendix in the PDF.
local function exercise(div)
  exercises = exercises + 1
  local label = pandoc.Strong("Exercise " .. exercises .. ".")
  div.content[1].content = pandoc.Inlines({ label, pandoc.Space() }) .. div.content[1].content
  local answer = div.content:remove().content
  if pdf then
    solutions:insert(pandoc.Header(2, "Exercise " .. exercises, { class = "unnumbered unlisted" }))
    solutions:extend(answer)
  else
    div.content:insert(html("<details><summary>Solution</summary>"))
    div.content:extend(answer)
    div.content:insert(html("</details>"))
  end
  return div
end

-- Callouts, without the weight of Bootstrap.
local function box(div, kind)
  if pdf then
    return { typst('#aside("' .. kind .. '")['), div, typst("]") }
  end
end

-- A browser may break the line between a formula and the full stop after it.
local function keep_punctuation(inlines)
  for at = #inlines - 1, 1, -1 do
    local maths, after = inlines[at], inlines[at + 1]
    if maths.t == "Math" and after.t == "Str" and after.text:match("^%p$") then
      inlines[at] = pandoc.Span({ maths, inlines:remove(at + 1) }, { class = "nowrap" })
    end
  end
  return inlines
end

-- The study's `title` option. Quarto would read it as Markdown if it came as metadata.
local function study_title(meta)
  local file = io.open(quarto.project.directory .. "/.quarto/price-report/title.txt")
  if file then
    local title = file:read("a")
    file:close()
    meta.title, meta.pagetitle = pandoc.Inlines(title), pandoc.Inlines(title)
    return meta
  end
end

-- The inner box scrolls when its table is too wide, and the outer one says so.
local function table_box(tbl)
  return pandoc.Div(pandoc.Div(tbl, { class = "table-scroller" }), { class = "table-box" })
end

-- In the PDF, a sentence stays on the page of the equation or the listing that it leads to.
local function keep_with_next(blocks)
  for at = #blocks - 1, 1, -1 do
    local next = blocks[at + 1]
    local first = next.t == "Para" and next.content[1]
    local equation = first and first.t == "Math" and first.mathtype == "DisplayMath"
    if blocks[at].t == "Para" and (equation or pandoc.utils.stringify(blocks[at]):match(":$")) then
      blocks:insert(at + 1, typst("]"))
      blocks:insert(at, typst("#block(sticky: true)["))
    end
  end
  return blocks
end

return {
  {
    Meta = study_title,
    Inlines = not pdf and keep_punctuation or nil,
    Table = not pdf and table_box or nil,
    -- A table that this study does not have takes its caption with it.
    FloatRefTarget = function(float)
      local absent = false
      pandoc.Div(float.content):walk({
        Div = function(div)
          absent = absent or div.classes:includes("absent")
        end,
      })
      return absent and {} or nil
    end,
    Div = function(div)
      if div.classes:includes("panels") and pdf then
        return panels(div)
      elseif div.classes:includes("exercise") then
        return exercise(div)
      elseif div.classes:includes("slip") or div.classes:includes("alert") then
        return box(div, div.classes[1])
      end
    end,
    Pandoc = function(doc)
      if pdf then
        doc.blocks = keep_with_next(doc.blocks)
        quarto.doc.include_file("before-body", "paper.typ")
      end
      if #solutions > 0 then
        doc.blocks:insert(pandoc.Header(1, "Appendix: solutions", { class = "unnumbered" }))
        doc.blocks:extend(solutions)
      end
      return doc
    end,
  },
}
