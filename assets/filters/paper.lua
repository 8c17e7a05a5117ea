-- Layout that differs by format: rows of panels, wide tables, and where lines and pages break.

local pdf = quarto.doc.is_format("typst")
local page = quarto.doc.is_format("html")

local row_width = "90%" -- of the PDF's page, unless the document has `full-width-panels: true`

local function read_options(meta)
  row_width = meta["full-width-panels"] and "100%" or row_width
end

local function typst(code)
  return pandoc.RawBlock("typst", code)
end

local function panels(div)
  local cells = { row_width }
  div:walk({
    Image = function(image)
      local alt, width = image.attributes["fig-alt"], image.attributes.width
      table.insert(cells, string.format("image(%q, alt: %q, width: %s)", image.src, alt, width))
    end,
  })
  return typst("#panels(" .. table.concat(cells, ", ") .. ")")
end

-- Only a web page gets the controls of a figure to play with, which are in the file that it names.
local function playable(div)
  if page then
    local _, live = pandoc.mediabag.fetch(div.attributes.live)
    div.content:insert(pandoc.RawBlock("html", live))
  end
  div.attributes.live = nil
  return div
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

local function holds_absent(blocks)
  local absent = false
  pandoc.Div(blocks):walk({
    Div = function(div)
      absent = absent or div.classes:includes("absent")
    end,
  })
  return absent
end

-- A passage that this study has no use for goes whole, with its figures and listings.
local function optional(div)
  if div.classes:includes("optional") then
    return holds_absent(div.content) and {} or div.content
  end
end

return {
  { Meta = read_options, Div = optional },
  {
    Inlines = page and keep_punctuation or nil,
    Table = page and table_box or nil,
    -- A figure or table that this study does not have takes its caption with it.
    FloatRefTarget = function(float)
      return holds_absent(float.content) and {} or nil
    end,
    Div = function(div)
      if div.classes:includes("panels") and pdf then
        return panels(div)
      elseif div.classes:includes("play") then
        return playable(div)
      end
    end,
    Pandoc = function(doc)
      if pdf then
        doc.blocks = keep_with_next(doc.blocks)
        quarto.doc.include_file("before-body", "../styles/paper.typ")
      end
      return doc
    end,
  },
}
